import { Failure } from '../values/failure.ts';
import { isObject, type Json, type JsonObject } from '../values/json.ts';
import { hasReference } from '../values/references.ts';
import { text as anyText, oneOf, type Validator, validator } from '../values/validator.ts';

/** One key of an action's `with`. */
export interface Input<T> extends Validator<T> {
  readonly required?: boolean;
  readonly fallback?: T;
  /** `null` is a value. For other inputs it is the same as leaving the key out. */
  readonly nullable?: boolean;
  /** Checks the value as written, where that differs from reading it once resolved. */
  check?(value: Json): void;
}

type Optional<T> = Input<T | undefined>;

export type InputTable = Readonly<Record<string, Input<unknown>>>;

export type Inputs<Table extends InputTable> = { readonly [Key in keyof Table]: ReturnType<Table[Key]['read']> };

export function required<T>(input: Optional<T>): Input<T> {
  return { ...(input as Input<T>), required: true };
}

export function withDefault<T>(input: Optional<T>, fallback: NoInfer<T>): Input<T> {
  return { ...(input as Input<T>), fallback };
}

export function refuse(reason: string): never {
  throw new Failure(reason);
}

/** An input that may be written as a reference, in which case it is checked when the step starts. */
export function parsed<T>(schema: JsonObject, read: (value: Json) => T): Optional<T> {
  return {
    schema,
    read,
    check(value): void {
      if (typeof value !== 'string' || !hasReference(value)) read(value);
    },
  };
}

/** Any string, the empty one included. */
export function text(description: string): Optional<string> {
  return { ...anyText, schema: { description, ...anyText.schema } };
}

/** A string that is blank neither as written nor once resolved. */
export function nonEmpty(description: string): Optional<string> {
  return validator({ description, type: 'string', minLength: 1 }, 'a non-empty string', (value) =>
    typeof value === 'string' && value.trim() !== '' ? value : undefined,
  );
}

export function choice<const T extends string>(description: string, choices: readonly T[]): Optional<T> {
  const { schema, read } = oneOf(...choices);
  return parsed({ description, anyOf: [schema, { type: 'string', pattern: '\\$' }] }, read);
}

/** A boolean, or text that resolves to one. */
export function flag(description: string, fallback = false): Input<boolean> {
  const input = parsed({ description, type: ['boolean', 'string'], default: fallback }, (value) => {
    const word = typeof value === 'object' ? '' : String(value).trim().toLowerCase();
    if (['true', 't', '1'].includes(word)) return true;
    return ['false', 'f', '0'].includes(word) ? false : refuse('must be a boolean');
  });
  return withDefault(input, fallback);
}

/** A YAML boolean, and never text or a reference. */
export function literalFlag(description: string): Input<boolean> {
  return {
    schema: { description, type: 'boolean', default: false },
    fallback: false,
    read: (value) => (typeof value === 'boolean' ? value : refuse('must be a boolean')),
  };
}

/** A whole number, or text that resolves to one. */
export function integer(description: string, minimum = 0, maximum?: number): Optional<number> {
  return parsed({ description, type: ['integer', 'string'], minimum, ...(maximum && { maximum }) }, (value) => {
    const number = typeof value === 'string' && /^\s*-?\d+\s*$/.test(value) ? Number(value) : value;
    if (typeof number !== 'number' || !Number.isSafeInteger(number)) refuse('must be an integer');
    if (maximum !== undefined && (number < minimum || number > maximum)) {
      refuse(`must be between ${minimum} and ${maximum}`);
    }
    return number < minimum ? refuse(`must be >= ${minimum}`) : number;
  });
}

export function object(description: string): Optional<JsonObject> {
  return validator({ description, type: 'object' }, 'an object', (value) => (isObject(value) ? value : undefined));
}

/** A map of strings, as its entries. Numbers and booleans are taken as their text. */
export function textMap(description: string): Input<readonly [string, string][]> {
  return {
    schema: { description, type: 'object', additionalProperties: { type: ['string', 'number', 'boolean'] } },
    fallback: [],
    read: (value) =>
      Object.entries(isObject(value) ? value : refuse('must be a map of strings')).map(([key, item]) =>
        typeof item === 'object' ? refuse(`must be a map of strings, and "${key}" is not one`) : [key, String(item)],
      ),
  };
}

export function textList(description: string): Input<readonly string[]> {
  return {
    schema: { description, type: ['string', 'array'], items: { type: 'string' } },
    fallback: [],
    read: (value) =>
      [value].flat().map((item) => (typeof item === 'string' ? item : refuse('must be a string or a list of strings'))),
  };
}

export function anyJson(description: string): Optional<Json> {
  return { schema: { description }, nullable: true, read: (value) => value };
}
