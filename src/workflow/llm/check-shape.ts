import { isObject, type Json, type JsonObject } from '../../values/json.ts';
import type { SourceLocation } from '../problem.ts';
import { isKind } from '../shapes/check-shape.ts';
import type { Kind } from '../shapes/shape.ts';

/** The part of JSON Schema that describes an `llm` block. A full validator is too slow to load for every run. */
interface Shape {
  readonly type: Kind | readonly Kind[];
  readonly enum?: readonly Json[];
  readonly minimum?: number;
  readonly maximum?: number;
  readonly minItems?: number;
  readonly items?: JsonObject;
  readonly properties?: Readonly<Record<string, JsonObject>>;
  readonly required?: readonly string[];
}

const typeWords: Readonly<Record<Kind, string>> = {
  string: 'a string',
  number: 'a number',
  integer: 'an integer',
  boolean: 'true or false',
  array: 'a list',
  object: 'a map',
};

/** Reports where `value` departs from `schema`, and returns whether it fits. A key with no value counts as absent. */
export function checkShape(value: Json, schema: JsonObject, location: SourceLocation, label: string): boolean {
  const shape = schema as unknown as Shape;
  const fault = describeFault(value, shape);
  if (fault) {
    location.error(`${label} ${fault}`);
    return false;
  }
  const { items } = shape;
  if (Array.isArray(value) && items) {
    return value.map((item, index) => checkShape(item, items, location.at(index), `${label}[${index}]`)).every(Boolean);
  }
  return isObject(value) ? checkMembers(value, shape, location, label) : true;
}

function checkMembers(
  value: JsonObject,
  { properties, required = [] }: Shape,
  location: SourceLocation,
  label: string,
): boolean {
  if (!properties) return true;
  const missing = required.filter((key) => (value[key] ?? '') === '');
  for (const key of missing) location.error(`${label}.${key}: required`);
  const fits = Object.entries(value).map(([key, member]) => {
    const schema = Object.hasOwn(properties, key) ? properties[key] : undefined;
    if (!schema) location.unknownKey(key, Object.keys(properties));
    return !schema || member === null || checkShape(member, schema, location.at(key), key);
  });
  return missing.length === 0 && fits.every(Boolean);
}

function describeFault(value: Json, shape: Shape): string | undefined {
  const types = [shape.type].flat();
  if (!types.some((type) => isKind(value, type))) return `must be ${types.map((type) => typeWords[type]).join(' or ')}`;
  if (shape.enum && !shape.enum.includes(value)) return `must be one of ${shape.enum.join(', ')}`;
  if (Array.isArray(value) && value.length < (shape.minItems ?? 0)) return 'must have at least one entry';
  const { minimum, maximum } = shape;
  if (typeof value !== 'number' || minimum === undefined) return undefined;
  if (value >= minimum && value <= (maximum ?? Infinity)) return undefined;
  if (maximum !== undefined) return `must be between ${minimum.toFixed(1)} and ${maximum.toFixed(1)}`;
  return minimum === 0 ? 'must not be negative' : `must be at least ${minimum}`;
}
