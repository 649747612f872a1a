import { formatValue } from '../format.ts';
import { type Dict, sortedEntries, type Value } from '../value.ts';
import { anything, dict, type FunctionTable, fixed, text, variadic, wholeDict } from './signature.ts';

export function dictFunctions(): FunctionTable {
  return {
    dict: variadic([], anything, (args, meter) => {
      const made: Dict = new Map();
      for (let index = 0; index < args.length; index += 2) {
        made.set(formatValue(args[index] ?? null, meter), orElse(args[index + 1], ''));
      }
      return made;
    }),
    get: fixed([dict, text], ([entries, key]) => orElse(entries.get(key), '')),
    hasKey: fixed([dict, text], ([entries, key]) => entries.has(key)),
    set: fixed([dict, text, anything], ([entries, key, value]) => entries.set(key, value)),
    unset: fixed([dict, text], ([entries, key]) => {
      entries.delete(key);
      return entries;
    }),
    // Go gives these two in a random order; sorted is one of them, and the same every time.
    keys: variadic([], wholeDict, (dicts) => dicts.flatMap((entries) => sortedEntries(entries).map(([key]) => key))),
    values: fixed([wholeDict], ([entries]) => sortedEntries(entries).map(([, value]) => value)),
    pluck: variadic([text], dict, ([key, ...dicts]) =>
      dicts.filter((entries) => entries.has(key)).map((entries) => entries.get(key) ?? null),
    ),
    pick: variadic(
      [dict],
      text,
      ([entries, ...keys]) =>
        new Map(keys.filter((key) => entries.has(key)).map((key) => [key, entries.get(key) ?? null])),
    ),
    omit: variadic([wholeDict], text, ([entries, ...keys]) => {
      const kept = new Map(entries);
      for (const key of keys) kept.delete(key);
      return kept;
    }),
    dig: variadic([anything, anything, anything], anything, (args) => {
      const [fallback = null, start] = args.slice(-2);
      const found = args
        .slice(0, -2)
        .reduce<Value | undefined>((holder, key) => dict(holder ?? null).get(text(key)), start);
      return orElse(found, fallback);
    }),
  };
}

/** Unlike `??`, it keeps a nil that is really there. */
function orElse(value: Value | undefined, fallback: Value): Value {
  return value === undefined ? fallback : value;
}
