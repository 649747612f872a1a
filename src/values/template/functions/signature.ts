import { Failure } from '../../failure.ts';
import type { WorkBudget } from '../limits.ts';
import { type Dict, isNumeric, typeName, type Value } from '../value.ts';

export type TemplateFunction = (args: readonly Value[], budget: WorkBudget) => Value;
export type Functions = ReadonlyMap<string, TemplateFunction>;
export type FunctionTable = Record<string, TemplateFunction>;

/** Checks one argument and gives it its type. */
type Parameter<T> = (value: Value, budget: WorkBudget) => T;
type Parameters<T> = { readonly [K in keyof T]: Parameter<T[K]> };

/** A function with exactly these parameters. It also gets the budget, to charge for extra work. */
export function fixed<T extends unknown[]>(
  parameters: Parameters<[...T]>,
  body: NoInfer<(args: T, budget: WorkBudget) => Value>,
): TemplateFunction {
  return (args, budget) => {
    if (args.length !== parameters.length) throw wrongCount(parameters.length, args.length);
    return body(parameters.map((parameter, index) => parameter(args[index] ?? null, budget)) as T, budget);
  };
}

/** A function of these parameters and then any number of `rest`. */
export function variadic<T extends unknown[], R>(
  parameters: Parameters<[...T]>,
  rest: Parameter<R>,
  body: NoInfer<(args: [...T, ...R[]], budget: WorkBudget) => Value>,
): TemplateFunction {
  return (args, budget) => {
    if (args.length < parameters.length) throw wrongCount(`at least ${parameters.length}`, args.length);
    return body(args.map((arg, index) => (parameters[index] ?? rest)(arg, budget)) as [...T, ...R[]], budget);
  };
}

export function wrongCount(wanted: number | string, given: number): Failure {
  return new Failure(`wrong number of args: want ${wanted} got ${given}`);
}

function wrongType(wanted: string, value: Value): Failure {
  return new Failure(`wrong type for value; expected ${wanted}; got ${typeName(value)}`);
}

export function anything(value: Value): Value {
  return value;
}

export function text(value: Value): string {
  if (typeof value !== 'string') throw wrongType('string', value);
  return value;
}

export function bool(value: Value): boolean {
  if (typeof value !== 'boolean') throw wrongType('bool', value);
  return value;
}

export function int(value: Value): number {
  if (!isNumeric(value) || !Number.isInteger(Number(value))) throw wrongType('int', value);
  return Number(value);
}

export function list(value: Value): Value[] {
  if (!Array.isArray(value)) throw wrongType('list', value);
  return value;
}

export function dict(value: Value): Dict {
  if (value === null) return new Map();
  if (!(value instanceof Map)) throw wrongType('map', value);
  return value;
}

/** A list parameter whose length is charged to the budget. */
export function wholeList(value: Value, budget: WorkBudget): Value[] {
  budget.spend(list(value).length / 4);
  return list(value);
}

/** A map parameter whose size is charged to the budget. */
export function wholeDict(value: Value, budget: WorkBudget): Dict {
  budget.spend(dict(value).size);
  return dict(value);
}
