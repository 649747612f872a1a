import { type Json, type JsonObject, type Scalar, textOf } from '../../values/json.ts';
import type { FieldType } from '../form.ts';
import { loadConstraints, loadText, withoutUndefined } from '../forms/constraints.ts';
import { coerce, FIELD_TYPES, isFieldType, isScalar } from '../forms/scalars.ts';
import { checkKeys, type SourceLocation } from '../problem.ts';
import { PARAM_LENGTH_KEYS, withDefault } from './check-value.ts';
import type { Param } from './param-set.ts';
import { typedParamKeys } from './params-schema.ts';

/** A list item with a `name` key. */
export function loadTypedParam(written: JsonObject, location: SourceLocation): Param {
  const name = textOf(written.name ?? '').trim();
  const subject = `parameter "${name}"`;
  checkKeys(written, typedParamKeys, location, (key) => `invalid inline param field "${key}" in ${subject}`);
  if (Object.keys(written).length === 1) {
    location.error(`${subject} must define at least one field in addition to name, such as type or default`);
  }
  const { type = 'string', required = false } = written;
  if (typeof required !== 'boolean') location.at('required').error(`${subject} required must be a boolean`);
  if (!isFieldType(type)) {
    location.at('type').error(`${subject} has unsupported type "${textOf(type)}"; use ${FIELD_TYPES.join(', ')}`);
    return { name, type: 'string', required: false };
  }
  checkConstraintsSuitType(written, type, location, subject);
  const param = withoutUndefined({
    name,
    type,
    required: required === true,
    description: loadText(written, 'description', location, subject),
    enum: written.enum === undefined ? undefined : loadEnum(written.enum, type, location.at('enum'), subject),
    ...loadConstraints(written, location, subject, PARAM_LENGTH_KEYS),
    eval: loadText(written, 'eval', location, subject),
  });
  if (param.eval?.trim() === '') location.at('eval').error(`${subject} eval must not be empty`);
  if (typeof written.default === 'object' && written.default !== null) {
    location.at('default').error(`${subject} default is invalid: it must be a string, number, or boolean`);
    return param;
  }
  return withDefault(param, written.default, location.at('default'));
}

function checkConstraintsSuitType(
  written: JsonObject,
  type: FieldType,
  location: SourceLocation,
  subject: string,
): void {
  const refuse = (keys: readonly string[], types: string): void => {
    for (const key of keys) {
      if (written[key] !== undefined) location.at(key).error(`${subject} ${key} requires type ${types}, not ${type}`);
    }
  };
  if (type !== 'integer' && type !== 'number') refuse(['minimum', 'maximum'], 'integer or number');
  if (type !== 'string') refuse([...PARAM_LENGTH_KEYS, 'pattern'], 'string');
}

function loadEnum(written: Json, type: FieldType, location: SourceLocation, subject: string): Scalar[] | undefined {
  if (!Array.isArray(written) || written.length === 0) {
    return location.error(`${subject} enum must be a non-empty list`);
  }
  const choices = written.map((choice, index) => {
    const value = isScalar(choice) ? coerce(textOf(choice), type) : undefined;
    if (value === undefined) location.at(index).error(`${subject} enum value ${textOf(choice)} is not of type ${type}`);
    return typeof value === 'bigint' ? String(value) : value;
  });
  return choices.every((choice) => choice !== undefined) ? choices : undefined;
}
