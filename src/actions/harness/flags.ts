import type { Json, JsonObject } from '../../values/json.ts';
import { textOf } from '../../values/json-text.ts';
import type { Provider } from './providers.ts';

export const RESERVED_KEYS = ['prompt', 'provider', 'stdin', 'fallback', 'managed', 'acp_permission'];

export interface Flag {
  readonly token: string;
  readonly args: readonly string[];
}

/** The flags that a provider's configuration stands for, sorted by key. */
export function flagsOf(config: JsonObject, { defaults = {}, custom }: Provider): Flag[] {
  const values = new Map(Object.entries(defaults));
  for (const [key, value] of Object.entries(config)) {
    const name = custom ? key : hyphenated(key);
    if (!RESERVED_KEYS.includes(key) && (name === key || !Object.hasOwn(config, name))) values.set(name, value);
  }
  return [...values]
    .sort(([a], [b]) => Buffer.compare(Buffer.from(a), Buffer.from(b)))
    .map(([name, value]) => {
      const token = custom?.optionFlags.get(name) ?? `${custom?.dashes ?? '--'}${name}`;
      return { token, args: argumentsOf(token, value) };
    });
}

export function hyphenated(key: string): string {
  return key.replaceAll('_', '-');
}

function argumentsOf(token: string, value: Json): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => (item === null ? [] : [token, textOf(item)]));
  const text = value === null ? '' : textOf(value);
  // A param is always text, and `--skip-permissions false` would turn that switch on.
  const word = text.trim().toLowerCase();
  if (word === 'true') return [token];
  return word === 'false' || text === '' ? [] : [token, text];
}
