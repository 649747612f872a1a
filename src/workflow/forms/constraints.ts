import { Failure } from '../../values/failure.ts';
import type { JsonObject, Scalar } from '../../values/json.ts';
import { compilePattern } from '../../values/pattern.ts';
import type { FormField } from '../form.ts';
import type { Site } from '../site.ts';

export type Limits = Pick<FormField, 'minimum' | 'maximum' | 'minLength' | 'maxLength' | 'pattern'>;

/** Forms and schemas spell the length keys one way and typed params another; messages use the author's. */
export type LengthKeys = readonly [min: string, max: string];
export const SCHEMA_LENGTH_KEYS: LengthKeys = ['minLength', 'maxLength'];

/** Reads the limits of a param or form property. One that is faulty is reported and left out. */
export function loadLimits(written: JsonObject, site: Site, subject: string, lengthKeys: LengthKeys): Limits {
  const read = (key: string, isValid: (value: number) => boolean, expected: string): number | undefined => {
    const value = written[key];
    if (value === undefined || (typeof value === 'number' && isValid(value))) return value;
    site.at(key).error(`${subject} ${key} must be ${expected}`);
    return undefined;
  };
  const range = (keys: LengthKeys, isValid: (value: number) => boolean, expected: string): (number | undefined)[] => {
    const [low, high] = keys.map((key) => read(key, isValid, expected));
    if (low === undefined || high === undefined || low <= high) return [low, high];
    site.at(keys[0]).error(`${subject} ${keys[0]} must be less than or equal to ${keys[1]}`);
    return [];
  };
  const [minimum, maximum] = range(['minimum', 'maximum'], Number.isFinite, 'a number');
  const [minLength, maxLength] = range(lengthKeys, (n) => Number.isInteger(n) && n >= 0, 'a non-negative integer');
  return withoutUndefined({ minimum, maximum, minLength, maxLength, pattern: loadPattern(written, site, subject) });
}

function loadPattern({ pattern }: JsonObject, site: Site, subject: string): string | undefined {
  if (pattern === undefined) return undefined;
  try {
    if (typeof pattern !== 'string') throw new Failure('it must be a string');
    compilePattern(pattern);
    return pattern;
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    site.at('pattern').error(`${subject} has an invalid pattern: ${error.message}`);
    return undefined;
  }
}

export function loadText(written: JsonObject, key: string, site: Site, subject: string): string | undefined {
  const value = written[key];
  if (value === undefined || typeof value === 'string') return value;
  site.at(key).error(`${subject} ${key} must be a string`);
  return undefined;
}

/** The first limit that a value breaks, worded to follow the value's name. */
export function brokenLimit(value: Scalar | bigint, limits: Limits, lengthKeys: LengthKeys): string | undefined {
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
