import type { Labels } from '../../run/placement.ts';
import { Refusal } from '../../values/failure.ts';
import { isObject, type Json } from '../../values/json.ts';
import { textOf } from '../../values/json-text.ts';
import { resolveText } from '../../values/resolve.ts';
import type { Scope, Variables } from '../../values/scope.ts';

/** A `worker_selector` with its references resolved. An empty map says nothing. */
export async function resolveSelector(
  written: Json | undefined,
  scope: Scope,
  host: Variables = new Map(),
): Promise<Labels | 'local' | undefined> {
  if (typeof written === 'string') return 'local';
  if (written === undefined || !isObject(written) || Object.keys(written).length === 0) return undefined;
  const resolve = async (text: string): Promise<string> => (await resolveText(text, scope, { host })).trim();
  const entries: [string, string][] = [];
  for (const [name, value] of Object.entries(written))
    entries.push([await resolve(name), await resolve(textOf(value))]);
  if (entries.some(([name]) => name === '')) throw new Refusal('invalid', "worker_selector: a label's name is empty");
  return Object.fromEntries(entries);
}
