import { exactNumber } from '../../values/exact-json.ts';
import type { Json, Scalar } from '../../values/json.ts';
import type { FieldType } from '../form.ts';

export const FIELD_TYPES: readonly FieldType[] = ['string', 'integer', 'number', 'boolean'];

/** What a param or a form property may be called. */
export const NAME = /^[A-Za-z][A-Za-z0-9_]*$/;

const INTEGER = /^[+-]?\d+$/;
const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;

export function isFieldType(value: unknown): value is FieldType {
  return FIELD_TYPES.includes(value as FieldType);
}

export function isScalar(value: Json | undefined): value is Scalar {
  return typeof value === 'string' || typeof value === 'boolean' || Number.isFinite(value);
}

export function hasType(value: Json | undefined, type: FieldType): value is Scalar {
  return type === 'integer' ? Number.isInteger(value) : isScalar(value) && typeof value === type;
}

/** The narrowest type that all of the values have. */
export function commonType(values: readonly Json[]): FieldType | undefined {
  return values.length === 0 ? undefined : FIELD_TYPES.find((type) => values.every((value) => hasType(value, type)));
}

/** The value that text stands for, if it has the type. An integer that a number cannot hold is a bigint. */
export function coerce(text: string, type: FieldType): Scalar | bigint | undefined {
  if (type === 'string') return text;
  if (type === 'boolean') return /^(true|false)$/i.test(text) ? text.toLowerCase() === 'true' : undefined;
  const trimmed = text.trim();
  const number = Number(trimmed);
  if (!Number.isFinite(number)) return undefined;
  if (INTEGER.test(trimmed)) {
    const whole = BigInt(trimmed);
    if (Number.isSafeInteger(number)) return Number(whole);
    return type === 'number' || BigInt.asIntN(64, whole) === whole ? whole : undefined;
  }
  return type === 'number' && DECIMAL.test(trimmed) && survivesAsNumber(trimmed) ? number : undefined;
}

export function cannotCoerce(text: string, type: FieldType): string {
  return `cannot coerce ${JSON.stringify(text)} to ${type}`;
}

/** Whether a decimal keeps its whole part when read as a number and written again. Fractions may round. */
export function survivesAsNumber(decimal: string): boolean {
  const number = Number(decimal);
  if (Math.abs(number) <= Number.MAX_SAFE_INTEGER) return true;
  return Number.isFinite(number) && typeof exactNumber(decimal) === 'number';
}
