import type { Action } from './action.ts';
import { chatCompletion } from './chat/chat-completion.ts';
import { jqFilter } from './jq/jq-filter.ts';
import { logWrite } from './log-write.ts';
import { noop } from './noop.ts';
import { outputsWrite } from './outputs-write.ts';
import { templateRender } from './template/template-render.ts';

const actions: readonly Action[] = [chatCompletion, noop, logWrite, outputsWrite, jqFilter, templateRender];

export const catalog: ReadonlyMap<string, Action> = new Map(actions.map((action) => [action.name, action]));
