import type { Json } from '../../values/json.ts';
import type { FormField } from '../form.ts';
import { brokenLimit, listChoices, SCHEMA_LENGTH_KEYS } from './constraints.ts';
import { hasType } from './scalars.ts';

export const TOO_LARGE = `is too large to be kept exactly (the limit is ±${Number.MAX_SAFE_INTEGER}); use a string property for it`;

/** What is wrong with a value for a form property, worded to follow the property's name. */
export function fieldProblem(value: Json, field: FormField): string | undefined {
  if (!hasType(value, field.type)) return `does not match its type: expected ${field.type}, got ${describe(value)}`;
  if (field.type === 'integer' && !Number.isSafeInteger(value)) return TOO_LARGE;
  if (field.enum && !field.enum.includes(value)) return `must be one of enum values: ${listChoices(field.enum)}`;
  const choices = field.oneOf?.map((choice) => choice.const);
  if (choices && !choices.includes(value)) return `must be one of the oneOf choices: ${listChoices(choices)}`;
  return brokenLimit(value, field, SCHEMA_LENGTH_KEYS);
}

function describe(value: Json): string {
  if (value === null || typeof value === 'number') return String(value);
  return Array.isArray(value) ? 'array' : typeof value;
}
