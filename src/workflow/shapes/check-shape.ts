import { isObject, type Json } from '../../values/json.ts';
import type { Field } from '../source/field.ts';
import { hintFor } from '../source/suggest.ts';
import type { Keys, Kind, Shape } from './shape.ts';

const KIND_NAMES: Readonly<Record<Kind, string>> = {
  string: 'a string',
  integer: 'an integer',
  number: 'a number',
  boolean: 'a boolean',
  array: 'an array',
  object: 'an object',
};

/** Reports what does not fit. When it passes, whoever reads the field may rely on the shape. */
export function fitsShape(field: Field, shape: Shape, name: string): boolean {
  return field.passes(() => check(field, shape, name));
}

/** Checks a map key by key, and gives it back with only the keys that fit, so that those can be checked further. */
export function fittingKeys(field: Field, keys: Keys): Field {
  const fitting = field.entries().filter(([key]) => field.passes(() => checkKey(field, key, { keys })));
  return field.mapOf(fitting.filter(([, part]) => part.value !== null));
}

export function warnOfOldKeys(field: Field, keys: Keys): void {
  for (const key of Object.keys(field.object)) {
    const advice = Object.hasOwn(keys, key) ? keys[key]?.advice : undefined;
    if (advice) warnOfOldSpelling(field.at(key), advice);
  }
}

export function warnOfOldSpelling(field: Field, advice: string, subject = field.path): void {
  field.warn(`Deprecated DAG syntax: ${subject} is deprecated; ${advice}`, 'old-spelling');
}

function check(field: Field, shape: Shape, name: string): void {
  const { value = null } = field;
  if (shape.unsupported) field.unsupported(shape.unsupported);
  else if (shape.kinds && !shape.kinds.some((kind) => isKind(value, kind))) {
    field.error(shape.wrongKind ?? `${name} must be ${shape.kinds.map((kind) => KIND_NAMES[kind]).join(' or ')}`);
  } else if (shape.empty && isEmpty(value)) field.error(shape.empty);
  else if (typeof value === 'string') checkText(field, shape, name);
  else if (typeof value === 'number') checkRange(field, value, shape, name);
  else if (Array.isArray(value)) {
    if (shape.items) for (const item of field.items()) check(item, shape.items, `each item of ${name}`);
  } else if (isObject(value)) checkMap(field, shape);
}

function checkText(field: Field, { choices, pattern, mismatch }: Shape, name: string): void {
  const { text } = field;
  if (choices && !choices.includes(text)) {
    const fault = mismatch?.(text) ?? `invalid ${name} value "${text}"`;
    field.error(`${fault}; it must be one of: ${choices.join(', ')}${hintFor(text, choices)}`);
  } else if (pattern && !pattern.test(text)) {
    field.error(mismatch?.(text) ?? `${name} must match ${pattern.source}`);
  }
}

function checkRange(field: Field, value: number, { minimum, maximum, outOfRange }: Shape, name: string): void {
  if (minimum !== undefined && value < minimum) field.error(outOfRange ?? `${name} must be >= ${minimum}`);
  if (maximum !== undefined && value > maximum) field.error(outOfRange ?? `${name} must be <= ${maximum}`);
}

function checkMap(field: Field, shape: Shape): void {
  if (shape.values) for (const [key, part] of field.entries()) check(part, shape.values, key);
  if (!shape.keys) return;
  for (const key of Object.keys(field.object)) checkKey(field, key, shape);
  for (const key in shape.keys) {
    const missing = shape.keys[key]?.missing;
    const refusedAlready = shape.keys[key]?.refusesNull && field.has(key);
    if (missing && !field.get(key) && !refusedAlready) field.at(key).error(missing);
  }
}

function checkKey(field: Field, key: string, { keys = {}, unknownKey }: Shape): void {
  const shape = Object.hasOwn(keys, key) ? keys[key] : undefined;
  if (!shape) field.unknownKey(key, Object.keys(keys), unknownKey?.(key));
  else if (field.object[key] !== null || shape.refusesNull) check(field.at(key), shape, key);
}

export function isKind(value: Json, kind: Kind): boolean {
  if (kind === 'integer') return Number.isInteger(value);
  if (kind === 'array') return Array.isArray(value);
  return kind === 'object' ? isObject(value) : typeof value === kind;
}

export function isEmpty(value: Json): boolean {
  if (typeof value === 'string') return value.trim() === '';
  return typeof value === 'object' && Object.keys(value ?? {}).length === 0;
}
