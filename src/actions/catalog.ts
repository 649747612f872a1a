import type { Action } from './action.ts';

const actions: readonly Action[] = [];

export const catalog: ReadonlyMap<string, Action> = new Map(actions.map((action) => [action.name, action]));
