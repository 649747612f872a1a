import { Failure } from '../../failure.ts';
import { formatJson } from '../format-json.ts';
import type { Meter } from '../limits.ts';
import { isTrue, type Value } from '../value.ts';
import { anything, type FunctionTable, fixed, int, list, variadic, wholeList } from './signature.ts';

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
    uniq: fixed([list], ([items], meter) => [...new Map(items.map((item) => [identity(item, meter), item])).values()]),
    without: variadic([list], identity, ([items, ...unwanted], meter) => {
      const identities = new Set(unwanted);
      return items.filter((item) => !identities.has(identity(item, meter)));
    }),
    has: fixed([identity, anything], ([wanted, items], meter) =>
      list(items ?? []).some((item) => identity(item, meter) === wanted),
    ),
    deepEqual: fixed([identity, identity], ([a, b]) => a === b),
    chunk: fixed([int, wholeList], ([size, items], meter) => {
      if (size < 1) throw new Failure('the size must be at least 1');
      meter.spend(items.length / size);
      return Array.from({ length: Math.ceil(items.length / size) }, (_, index) =>
        items.slice(index * size, (index + 1) * size),
      );
    }),
  };
}

/** The same for values that are deeply equal. */
function identity(value: Value, meter: Meter): string {
  return formatJson(value, meter, { raw: true });
}
