import * as z from 'zod';
import { isObject, type JsonObject } from '../values/json.ts';
import { badInput } from './errors.ts';

export function text(description: string): z.ZodOptional<z.ZodString> {
  return z.string().optional().describe(description);
}

/** Any string passes, because a wrong choice has an error code of its own. */
export function choice(values: readonly string[], description: string): z.ZodOptional<z.ZodString> {
  return z.string().optional().meta({ enum: values, description });
}

/** Passed on untouched: a parsed copy would lose a key named `__proto__`. */
export function jsonObject(): z.ZodType<JsonObject> {
  return z.unknown().refine(isObject, 'expected an object').meta({ type: 'object' }) as z.ZodType<JsonObject>;
}

export function parseInput<Schema extends z.ZodObject>(schema: Schema, given: object): z.infer<Schema> {
  const unknown = Object.keys(given).find((name) => !Object.hasOwn(schema.shape, name));
  if (unknown !== undefined) throw badInput(unknown, `Unknown field: ${unknown}.`);
  const result = schema.safeParse(withoutBlanks(given));
  if (result.success) return result.data;
  const field = String(result.error.issues[0]?.path[0]);
  throw badInput(field, `The ${field} field is not valid: ${result.error.issues[0]?.message}.`);
}

/** Trims strings, and drops null and empty values. */
function withoutBlanks(given: object): object {
  const entries = Object.entries(given).map(([name, value]) => [
    name,
    typeof value === 'string' && name !== 'spec' ? value.trim() : value,
  ]);
  return Object.fromEntries(entries.filter(([, value]) => value !== null && value !== ''));
}

export function required<Input extends object, Name extends keyof Input & string>(
  input: Input,
  name: Name,
): NonNullable<Input[Name]> {
  const value = input[name];
  if (value === undefined || value === null || (typeof value === 'string' && !value.trim())) {
    throw badInput(name, `The ${name} field is required.`);
  }
  return value;
}

/** `subject` is what does not take the others, such as `action stop`. */
export function takesOnly(input: object, names: readonly string[], subject: string): void {
  const odd = Object.keys(input).find((name) => !names.includes(name));
  if (odd) throw badInput(odd, `The ${odd} field is not allowed with ${subject}.`);
}

export function isOneOf<Value extends string>(values: readonly Value[], value: string): value is Value {
  return values.some((each) => each === value);
}
