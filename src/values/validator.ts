import { Failure } from './failure.ts';
import type { Json, JsonObject } from './json.ts';

/**
 * Checks and converts one value: a setting, a flag, an action's input or a channel's field. These are read by every
 * run, which should not pay for loading Zod or Ajv.
 */
export interface Validator<T> {
  /** The JSON Schema, for editors. */
  readonly schema: JsonObject;
  /** Throws a `Failure` whose message follows the value's name: `must be a string`. */
  read(value: Json): T;
}

/** It never quotes the value, which may be a credential. `within` is the path to the bad part. */
export class BadValue extends Failure {
  constructor(
    expected: string,
    readonly within: readonly (string | number)[] = [],
  ) {
    super(`must be ${expected}`);
  }
}

/** `parse` returns `undefined` for a value that is not what is `expected`. */
export function validator<T>(
  schema: JsonObject,
  expected: string,
  parse: (value: Json) => T | undefined,
): Validator<T> {
  return {
    schema,
    read(value): T {
      const parsed = parse(value);
      if (parsed === undefined) throw new BadValue(expected);
      return parsed;
    },
  };
}

/** For a scalar that may arrive as text, as a variable does. `parse` gets the text of either form. */
export function scalar<T>(schema: JsonObject, expected: string, parse: (text: string) => T | undefined): Validator<T> {
  return validator(schema, expected, (value) => (typeof value === 'object' ? undefined : parse(String(value))));
}

export const text = validator({ type: 'string' }, 'a string', (value) =>
  typeof value === 'string' ? value : undefined,
);

export function oneOf<T extends string>(...choices: T[]): Validator<T> {
  return validator({ enum: choices }, choices.join(' or '), (value) => choices.find((choice) => choice === value));
}
