import { Failure } from '../../values/failure.ts';
import type { Json, JsonObject, Scalar } from '../../values/json.ts';
import { compilePattern } from '../../values/pattern.ts';
import type { Constraints, FormField } from '../form.ts';
import type { SourceLocation } from '../problem.ts';
import { hasType } from './scalars.ts';

/** Forms and schemas spell the length keys one way and typed params another; messages use the author's. */
export type LengthKeys = readonly [min: string, max: string];
export const SCHEMA_LENGTH_KEYS: LengthKeys = ['minLength', 'maxLength'];

/** Reads the constraints of a param or form property. An invalid one is reported and left out. */
export function loadConstraints(
  written: JsonObject,
  location: SourceLocation,
  subject: string,
  lengthKeys: LengthKeys,
): Constraints {
  const read = (key: string, isValid: (value: number) => boolean, expected: string): number | undefined => {
    const value = written[key];
    if (value === undefined || (typeof value === 'number' && isValid(value))) return value;
    return location.at(key).error(`${subject} ${key} must be ${expected}`);
  };
  const range = (keys: LengthKeys, isValid: (value: number) => boolean, expected: string): (number | undefined)[] => {
    const [low, high] = keys.map((key) => read(key, isValid, expected));
    if (low === undefined || high === undefined || low <= high) return [low, high];
    location.at(keys[0]).error(`${subject} ${keys[0]} must be less than or equal to ${keys[1]}`);
    return [];
  };
  const [minimum, maximum] = range(['minimum', 'maximum'], Number.isFinite, 'a number');
  const [minLength, maxLength] = range(lengthKeys, (n) => Number.isInteger(n) && n >= 0, 'a non-negative integer');
  return withoutUndefined({ minimum, maximum, minLength, maxLength, pattern: loadPattern(written, location, subject) });
}

function loadPattern({ pattern }: JsonObject, location: SourceLocation, subject: string): string | undefined {
  if (pattern === undefined) return undefined;
  try {
    if (typeof pattern !== 'string') throw new Failure('it must be a string');
    compilePattern(pattern);
    return pattern;
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return location.at('pattern').error(`${subject} has an invalid pattern: ${error.message}`);
  }
}

export function loadText(
  written: JsonObject,
  key: string,
  location: SourceLocation,
  subject: string,
): string | undefined {
  const value = written[key];
  if (value === undefined || typeof value === 'string') return value;
  return location.at(key).error(`${subject} ${key} must be a string`);
}

/** The first constraint that a value violates, worded to follow the value's name. */
export function constraintProblem(
  value: Scalar | bigint,
  limits: Constraints,
  lengthKeys: LengthKeys,
): string | undefined {
  const { minimum, maximum, minLength, maxLength, pattern } = limits;
  if (typeof value === 'boolean') return undefined;
  if (typeof value !== 'string') {
    if (minimum !== undefined && value < minimum) return `is below minimum ${minimum}`;
    return maximum !== undefined && value > maximum ? `exceeds maximum ${maximum}` : undefined;
  }
  if (minLength !== undefined && lengthOf(value) < minLength) return `is shorter than ${lengthKeys[0]} ${minLength}`;
  if (maxLength !== undefined && lengthOf(value) > maxLength) return `is longer than ${lengthKeys[1]} ${maxLength}`;
  if (pattern !== undefined && !compilePattern(pattern).test(value)) return `does not match pattern ${pattern}`;
  return undefined;
}

function lengthOf(text: string): number {
  let codePoints = 0;
  for (const _ of text) codePoints++;
  return codePoints;
}

export function listChoices(choices: readonly Scalar[]): string {
  return choices.map((choice) => JSON.stringify(choice)).join(', ');
}

export function withoutUndefined<T extends object>(object: T): T {
  return Object.fromEntries(Object.entries(object).filter(([, value]) => value !== undefined)) as T;
}

export const TOO_LARGE = `is too large to be kept exactly (the limit is ±${Number.MAX_SAFE_INTEGER}); use a string property for it`;

/** What is wrong with a value for a form property, worded to follow the property's name. */
export function fieldProblem(value: Json, field: FormField): string | undefined {
  if (!hasType(value, field.type)) return `does not match its type: expected ${field.type}, got ${describe(value)}`;
  if (field.type === 'integer' && !Number.isSafeInteger(value)) return TOO_LARGE;
  if (field.enum && !field.enum.includes(value)) return `must be one of enum values: ${listChoices(field.enum)}`;
  const choices = field.oneOf?.map((choice) => choice.const);
  if (choices && !choices.includes(value)) return `must be one of the oneOf choices: ${listChoices(choices)}`;
  return constraintProblem(value, field, SCHEMA_LENGTH_KEYS);
}

function describe(value: Json): string {
  if (value === null || typeof value === 'number') return String(value);
  return Array.isArray(value) ? 'array' : typeof value;
}
