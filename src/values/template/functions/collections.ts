import { Failure } from '../../failure.ts';
import { formatJson, formatValue } from '../format.ts';
import type { WorkBudget } from '../limits.ts';
import { type Dict, isTrue, sortedEntries, type Value } from '../value.ts';
import {
  anything,
  dict,
  type FunctionTable,
  fixed,
  int,
  list,
  text,
  variadic,
  wholeDict,
  wholeList,
} from './signature.ts';

export function listFunctions(): FunctionTable {
  const make = variadic([], anything, (items) => items);
  const append = fixed([wholeList, anything], ([items, item]) => [...items, item]);
  return {
    list: make,
    tuple: make,
    append,
    push: append,
    prepend: fixed([wholeList, anything], ([items, item]) => [item, ...items]),
    concat: variadic([], wholeList, (lists) => ([] as Value[]).concat(...lists)),
    first: fixed([list], ([items]) => items[0] ?? null),
    last: fixed([list], ([items]) => items.at(-1) ?? null),
    rest: fixed([wholeList], ([items]) => items.slice(1)),
    initial: fixed([wholeList], ([items]) => items.slice(0, -1)),
    reverse: fixed([wholeList], ([items]) => items.toReversed()),
    compact: fixed([wholeList], ([items]) => items.filter(isTrue)),
    uniq: fixed([list], ([items], budget) => [
      ...new Map(items.map((item) => [identity(item, budget), item])).values(),
    ]),
    without: variadic([list], identity, ([items, ...unwanted], budget) => {
      const identities = new Set(unwanted);
      return items.filter((item) => !identities.has(identity(item, budget)));
    }),
    has: fixed([identity, anything], ([wanted, items], budget) =>
      list(items ?? []).some((item) => identity(item, budget) === wanted),
    ),
    deepEqual: fixed([identity, identity], ([a, b]) => a === b),
    chunk: fixed([int, wholeList], ([size, items], budget) => {
      if (size < 1) throw new Failure('the size must be at least 1');
      budget.spend(items.length / size);
      return Array.from({ length: Math.ceil(items.length / size) }, (_, index) =>
        items.slice(index * size, (index + 1) * size),
      );
    }),
  };
}

/** A key that is equal for values that are deeply equal. */
function identity(value: Value, budget: WorkBudget): string {
  return formatJson(value, budget, { raw: true });
}

export function dictFunctions(): FunctionTable {
  return {
    dict: variadic([], anything, (args, budget) => {
      const made: Dict = new Map();
      for (let index = 0; index < args.length; index += 2) {
        made.set(formatValue(args[index] ?? null, budget), orElse(args[index + 1], ''));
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
    // Go returns these in random order. Sorting makes a render repeatable.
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
