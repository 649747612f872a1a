import { Failure } from '../../failure.ts';
import { formatAll, formatValue, printf } from '../format.ts';
import { joinWithinLimit, type WorkBudget } from '../limits.ts';
import { hex, isPrintable } from '../literals.ts';
import { compareText, fromBytes, isNumeric, isTrue, toBytes, typeName, type Value } from '../value.ts';
import {
  anything,
  bool,
  type FunctionTable,
  fixed,
  int,
  type TemplateFunction,
  text,
  variadic,
  wrongCount,
} from './signature.ts';

export function builtinFunctions(): FunctionTable {
  return {
    // The evaluator returns early from these two, so here only the last argument is left to decide.
    and: variadic([anything], anything, (args) => args.at(-1) ?? null),
    or: variadic([anything], anything, (args) => args.at(-1) ?? null),
    not: fixed([anything], ([value]) => !isTrue(value)),
    eq: variadic([anything, anything], anything, ([first, ...others]) => others.some((other) => equals(first, other))),
    ne: fixed([anything, anything], ([a, b]) => !equals(a, b)),
    lt: fixed([anything, anything], ([a, b]) => order(a, b) < 0),
    le: fixed([anything, anything], ([a, b]) => order(a, b) <= 0),
    gt: fixed([anything, anything], ([a, b]) => order(a, b) > 0),
    ge: fixed([anything, anything], ([a, b]) => order(a, b) >= 0),
    len: fixed([anything], ([value]) => lengthOf(value)),
    index: variadic([anything], anything, ([holder, ...keys]) => {
      if (holder === null) throw new Failure(`can't index item of type ${typeName(holder)}`);
      return keys.reduce(elementAt, holder);
    }),
    slice: variadic([anything], int, ([value, ...bounds], budget) => slice(value, bounds, budget)),
    print: formatAll,
    println: variadic(
      [],
      anything,
      (args, budget) =>
        `${joinWithinLimit(
          args.map((arg) => formatValue(arg, budget)),
          ' ',
        )}\n`,
    ),
    printf: variadic([text], anything, ([format, ...args], budget) => printf(format, args, budget)),
    html: escaper(/[\0"'&<>]/g, escapeHtml),
    js: escaper(/[\\'"<>&=]|[^ -\x7f]/gu, escapeJs),
    urlquery: escaper(/[^\w.~-]/gu, escapeQuery),
  };
}

function incompatible(a: Value, b: Value): Failure {
  return new Failure(`incompatible types for comparison: ${typeName(a)} and ${typeName(b)}`);
}

function equals(a: Value, b: Value): boolean {
  if (a === null || b === null || (typeof a === 'boolean' && typeof b === 'boolean')) return a === b;
  return order(a, b) === 0;
}

/** An int and a float compare by value, since the data cannot say whether 5 was written 5.0. */
function order(a: Value, b: Value): number {
  if (typeof a === 'string' && typeof b === 'string') return compareText(a, b);
  if (!isNumeric(a) || !isNumeric(b)) throw incompatible(a, b);
  if (a < b) return -1;
  if (a > b) return 1;
  return a >= b ? 0 : Number.NaN;
}

export function lengthOf(value: Value): bigint {
  if (typeof value === 'string') return BigInt(toBytes(value).length);
  if (Array.isArray(value)) return BigInt(value.length);
  if (value instanceof Map) return BigInt(value.size);
  throw new Failure(`a value of type ${typeName(value)} has no length`);
}

function elementAt(holder: Value, key: Value): Value {
  if (holder instanceof Map) return holder.get(text(key)) ?? null;
  if (typeof holder !== 'string' && !Array.isArray(holder))
    throw new Failure(`can't index item of type ${typeName(holder)}`);
  const element = (typeof holder === 'string' ? toBytes(holder) : holder)[int(key)];
  if (element === undefined) throw new Failure(`index out of range: ${key}`);
  return typeof holder === 'string' ? BigInt(Number(element)) : element;
}

function slice(value: Value, bounds: readonly number[], budget: WorkBudget): Value {
  if (bounds.length > 2) throw wrongCount('at most 3', bounds.length + 1);
  if (typeof value !== 'string' && !Array.isArray(value))
    throw new Failure(`can't slice item of type ${typeName(value)}`);
  const whole = typeof value === 'string' ? toBytes(value) : value;
  const [start = 0, end = whole.length] = bounds;
  if (start < 0 || start > end || end > whole.length) throw new Failure(`index out of range: ${start} to ${end}`);
  budget.spend((end - start) / 8);
  return Array.isArray(whole) ? whole.slice(start, end) : fromBytes(whole.subarray(start, end));
}

function escaper(unsafe: RegExp, escapeOne: (character: string) => string): TemplateFunction {
  return (args, budget) =>
    formatAll(
      args.map((arg) => arg ?? '<no value>'),
      budget,
    ).replace(unsafe, (character) => {
      budget.spend(1);
      return escapeOne(character);
    });
}

function escapeHtml(character: string): string {
  const names: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '\0': '\ufffd' };
  return names[character] ?? `&#${character.charCodeAt(0)};`;
}

function escapeJs(character: string): string {
  const code = character.codePointAt(0) ?? 0;
  if ('\\\'"'.includes(character)) return `\\${character}`;
  return code > 0x7f && isPrintable(character) ? character : `\\u${hex(code, 4).toUpperCase()}`;
}

function escapeQuery(character: string): string {
  return character === ' ' ? '+' : Array.from(toBytes(character), (byte) => `%${hex(byte, 2).toUpperCase()}`).join('');
}

/** Functions that test a value or choose between values. */
export function choiceFunctions(): FunctionTable {
  const typeIs = fixed([text, anything], ([name, value]) => typeName(value) === name);
  return {
    default: variadic([anything], anything, ([fallback, value = null]) => (isTrue(value) ? value : fallback)),
    empty: fixed([anything], ([value]) => !isTrue(value)),
    coalesce: variadic([], anything, (values) => values.find(isTrue) ?? null),
    all: variadic([], anything, (values) => values.every(isTrue)),
    any: variadic([], anything, (values) => values.some(isTrue)),
    ternary: fixed([anything, anything, bool], ([yes, no, condition]) => (condition ? yes : no)),
    fail: fixed([text], ([message]) => {
      throw new Failure(message);
    }),
    typeOf: fixed([anything], ([value]) => typeName(value)),
    typeIs,
    typeIsLike: typeIs,
    kindOf: fixed([anything], ([value]) => kindName(value)),
    kindIs: fixed([text, anything], ([name, value]) => kindName(value) === name),
  };
}

function kindName(value: Value): string {
  if (value === null) return 'invalid';
  if (Array.isArray(value)) return 'slice';
  return value instanceof Map ? 'map' : typeName(value);
}
