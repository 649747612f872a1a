import { Failure } from '../../failure.ts';
import type { WorkBudget } from '../limits.ts';
import { parseInteger } from '../literals.ts';
import { isNumeric, type Value } from '../value.ts';
import { anything, type FunctionTable, fixed, int, text, variadic } from './signature.ts';

export function numberFunctions(): FunctionTable {
  const toInt = fixed([looseInt], ([value]) => value);
  const max = variadic([looseInt], looseInt, (values) => values.reduce((a, b) => (b - a > 0n ? b : a)));
  return {
    int: toInt,
    int64: toInt,
    float64: fixed([looseFloat], ([value]) => value),
    atoi: fixed([text], ([value]) => looseInt(value)),
    toDecimal: fixed([anything], ([value]) => (typeof value === 'object' ? 0n : (parseInteger(`0${value}`) ?? 0n))),
    add: variadic([], looseInt, (values) => values.reduce((a, b) => wrap(a + b), 0n)),
    add1: fixed([looseInt], ([value]) => wrap(value + 1n)),
    sub: fixed([looseInt, looseInt], ([a, b]) => wrap(a - b)),
    mul: variadic([looseInt], looseInt, (values) => values.reduce((a, b) => wrap(a * b))),
    div: fixed([looseInt, divisor], ([a, b]) => wrap(a / b)),
    mod: fixed([looseInt, divisor], ([a, b]) => a % b),
    max,
    biggest: max,
    min: variadic([looseInt], looseInt, (values) => values.reduce((a, b) => (b - a < 0n ? b : a))),
    maxf: variadic([looseFloat], looseFloat, (values) => values.reduce((a, b) => Math.max(a, b))),
    minf: variadic([looseFloat], looseFloat, (values) => values.reduce((a, b) => Math.min(a, b))),
    ceil: fixed([looseFloat], ([value]) => Math.ceil(value)),
    floor: fixed([looseFloat], ([value]) => Math.floor(value)),
    round: variadic([looseFloat, int], looseFloat, ([value, places, threshold = 0.5]) => {
      const scaled = value * 10 ** places;
      return (scaled % 1 >= threshold ? Math.ceil(scaled) : Math.floor(scaled)) / 10 ** places;
    }),
    until: fixed([int], ([end], budget) => countUp(0, end, end < 0 ? -1 : 1, budget)),
    untilStep: fixed([int, int, int], ([start, end, step], budget) => countUp(start, end, step, budget)),
    seq: variadic([], int, (bounds, budget) => {
      const end = bounds.at(-1);
      if (end === undefined || bounds.length > 3) return '';
      const [start = 1, step] = bounds.slice(0, -1);
      const direction = end < start ? -1 : 1;
      return countUp(start, end + direction, step ?? direction, budget).join(' ');
    }),
  };
}

export function wrap(value: bigint): bigint {
  return BigInt.asIntN(64, value);
}

/** Decimal digits as an int, when they fit one. */
export function integerIn(value: string): bigint | undefined {
  return /^[-+]?\d+$/.test(value) ? parseInteger(value.replace(/^([-+]?)0+(?=\d)/, '$1')) : undefined;
}

/** Sprig converts anything to a number, with 0 for what is not numeric. */
function looseInt(value: Value): bigint {
  if (typeof value === 'bigint') return value;
  if (typeof value === 'string') return integerIn(value) ?? 0n;
  const number = looseFloat(value);
  return Number.isFinite(number) ? wrap(BigInt(Math.trunc(number))) : 0n;
}

function looseFloat(value: Value): number {
  if (typeof value === 'string') return /^[-+]?[\d.]+(?:e[-+]?\d+)?$/i.test(value) ? Number(value) || 0 : 0;
  return isNumeric(value) || typeof value === 'boolean' ? Number(value) : 0;
}

function divisor(value: Value): bigint {
  const number = looseInt(value);
  if (number === 0n) throw new Failure('integer divide by zero');
  return number;
}

function countUp(start: number, end: number, step: number, budget: WorkBudget): bigint[] {
  const length = step === 0 ? 0 : Math.max(Math.ceil((end - start) / step), 0);
  budget.spend(length * 2);
  return Array.from({ length }, (_, index) => wrap(BigInt(start) + BigInt(index) * BigInt(step)));
}
