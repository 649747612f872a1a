import type { Action } from './action.ts';
import { chatCompletion } from './chat/chat-completion.ts';
import { logWrite } from './log-write.ts';
import { noop } from './noop.ts';
import { outputsWrite } from './outputs-write.ts';

const actions: readonly Action[] = [chatCompletion, noop, logWrite, outputsWrite];

export const catalog: ReadonlyMap<string, Action> = new Map(actions.map((action) => [action.name, action]));
