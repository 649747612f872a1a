import type { RunOrigin } from './events.ts';

/** Keeps a key within what every database can index. */
export const MAX_ITEM_BYTES = 1000;

/** What runs for one item have in common. A URL or an absolute path is the same item to every workflow; `7` is not. */
export function itemKeyOf({ item, name }: RunOrigin, project: string): string | undefined {
  if (item === undefined) return undefined;
  return /^(\/|[a-z]+:\/\/)/.test(item) ? item : [item, name, project].join('\n');
}
