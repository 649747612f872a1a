import { defaultEvents, eventNamed, type NoticeEvent } from '../run/notice.ts';
import { isObject, type Json } from '../values/json.ts';

/** `${NAME}` in the `notifications` block reads the environment of the process that delivers. */
export const CONFIG_VARIABLE = /\$\{(\w+)\}/g;

/** The variables that the block reads. They hold channels' credentials, so no step inherits them. */
export function notificationVariables(block: Json | undefined): string[] {
  if (block === undefined) return [];
  return [...JSON.stringify(block).matchAll(CONFIG_VARIABLE)].map(([, name = '']) => name);
}

/** Whether any rule in the block might match the event. It does not validate the block, which delivery does. */
export function asksFor(block: Json | undefined, event: NoticeEvent): boolean {
  const rules = block && isObject(block) && Array.isArray(block.rules) ? block.rules : [];
  return rules
    .filter(isObject)
    .some(({ events }) => [events ?? defaultEvents].flat().some((name) => eventNamed(name) === event));
}
