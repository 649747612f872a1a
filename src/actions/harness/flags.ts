import { type Json, type JsonObject, textOf } from '../../values/json.ts';
import type { AgentProvider, FlagRules } from './provider.ts';

export const RESERVED_KEYS = ['prompt', 'provider', 'stdin', 'fallback', 'managed', 'acp_permission'];

interface Flag {
  readonly token: string;
  readonly args: readonly string[];
}

/** The flags that a provider's configuration stands for, sorted by key. */
export function flagsOf(
  config: JsonObject,
  { defaults = {}, replacedBy, flagRules = {}, custom }: AgentProvider,
): Flag[] {
  const isReplaced = (name: string): boolean | undefined =>
    replacedBy?.[name]?.some((key) => switchOf(writtenValue(config, key) ?? null));
  const values = new Map(Object.entries(defaults).filter(([name]) => !isReplaced(name)));
  for (const [key, value] of Object.entries(config)) {
    const name = custom ? key : hyphenated(key);
    if (!RESERVED_KEYS.includes(key) && (name === key || !Object.hasOwn(config, name))) values.set(name, value);
  }
  return [...values]
    .sort(([a], [b]) => Buffer.compare(Buffer.from(a), Buffer.from(b)))
    .map(([name, value]) => {
      const token = custom?.optionFlags.get(name) ?? `${custom?.dashes ?? '--'}${name}`;
      return { token, args: ruledArguments(name, value, flagRules) ?? argumentsOf(token, value) };
    });
}

export function hyphenated(key: string): string {
  return key.replaceAll('_', '-');
}

/** What a step sets a built-in provider's flag to, in either spelling. Null sets nothing. */
export function writtenValue(config: JsonObject, name: string): Json | undefined {
  return config[name] ?? Object.entries(config).find(([key]) => hyphenated(key) === name)?.[1] ?? undefined;
}

export function givesFlag(value: Json | undefined): boolean {
  return argumentsOf('', value ?? null).length > 0;
}

function ruledArguments(name: string, value: Json, rules: FlagRules): string[] | undefined {
  const { worded, negated, allowLists = {}, joined } = rules;
  const token = `--${name}`;
  const isOn = switchOf(value);
  if (isOn !== undefined && worded?.includes(name)) return [token, String(isOn)];
  if (isOn === false && negated?.includes(name)) return [`--no-${name}`];
  if (value === null) return undefined;
  if (!givesFlag(value)) return Object.hasOwn(allowLists, name) ? [token, allowLists[name] ?? ''] : undefined;
  return Array.isArray(value) && joined?.includes(name) ? [token, itemsOf(value).join(',')] : undefined;
}

function argumentsOf(token: string, value: Json): string[] {
  if (Array.isArray(value)) return itemsOf(value).flatMap((item) => [token, item]);
  const isOn = switchOf(value);
  if (isOn !== undefined) return isOn ? [token] : [];
  return value === null || value === '' ? [] : [token, textOf(value)];
}

function itemsOf(list: readonly Json[]): string[] {
  return list.flatMap((item) => (item === null ? [] : [textOf(item)]));
}

/** Reads `true` and `false` from text too: params are text, and `--skip-permissions false` would turn the switch on. */
function switchOf(value: Json): boolean | undefined {
  const word = typeof value === 'object' ? '' : String(value).trim().toLowerCase();
  return word === 'true' || word === 'false' ? word === 'true' : undefined;
}
