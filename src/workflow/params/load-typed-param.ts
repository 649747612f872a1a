import type { Json, JsonObject, Scalar } from '../../values/json.ts';
import { textOf } from '../../values/json-text.ts';
import type { FieldType } from '../form.ts';
import { loadLimits, loadText, withoutUndefined } from '../forms/constraints.ts';
import { coerce, FIELD_TYPES, isFieldType, isScalar } from '../forms/scalars.ts';
import type { Site } from '../site.ts';
import { PARAM_LENGTH_KEYS, withDefault } from './check-value.ts';
import type { Param } from './param-set.ts';
import { typedParamKeys } from './params-schema.ts';

/** A list item with a `name` key. */
export function loadTypedParam(written: JsonObject, site: Site): Param {
  const name = textOf(written.name ?? '').trim();
  const subject = `parameter "${name}"`;
  const known = Object.keys(typedParamKeys);
  const keys = Object.keys(written);
  for (const key of keys) {
    if (!known.includes(key)) site.unknownKey(key, known, `invalid inline param field "${key}" in ${subject}`);
  }
  if (keys.length === 1) {
    site.error(`${subject} must define at least one field in addition to name, such as type or default`);
  }
  const { type = 'string', required = false } = written;
  if (typeof required !== 'boolean') site.at('required').error(`${subject} required must be a boolean`);
  if (!isFieldType(type)) {
    site.at('type').error(`${subject} has unsupported type "${textOf(type)}"; use ${FIELD_TYPES.join(', ')}`);
    return { name, type: 'string', required: false };
  }
  checkLimitsSuitType(written, type, site, subject);
  const param = withoutUndefined({
    name,
    type,
    required: required === true,
    description: loadText(written, 'description', site, subject),
    enum: written.enum === undefined ? undefined : loadEnum(written.enum, type, site.at('enum'), subject),
    ...loadLimits(written, site, subject, PARAM_LENGTH_KEYS),
    eval: loadText(written, 'eval', site, subject),
  });
  if (param.eval?.trim() === '') site.at('eval').error(`${subject} eval must not be empty`);
  if (typeof written.default === 'object' && written.default !== null) {
    site.at('default').error(`${subject} default is invalid: it must be a string, number, or boolean`);
    return param;
  }
  return withDefault(param, written.default, site.at('default'));
}

function checkLimitsSuitType(written: JsonObject, type: FieldType, site: Site, subject: string): void {
  const refuse = (keys: readonly string[], types: string): void => {
    for (const key of keys) {
      if (written[key] !== undefined) site.at(key).error(`${subject} ${key} requires type ${types}, not ${type}`);
    }
  };
  if (type !== 'integer' && type !== 'number') refuse(['minimum', 'maximum'], 'integer or number');
  if (type !== 'string') refuse([...PARAM_LENGTH_KEYS, 'pattern'], 'string');
}

function loadEnum(written: Json, type: FieldType, site: Site, subject: string): Scalar[] | undefined {
  if (!Array.isArray(written) || written.length === 0) {
    site.error(`${subject} enum must be a non-empty list`);
    return undefined;
  }
  const choices = written.map((choice, index) => {
    const value = isScalar(choice) ? coerce(textOf(choice), type) : undefined;
    if (value === undefined) site.at(index).error(`${subject} enum value ${textOf(choice)} is not of type ${type}`);
    return typeof value === 'bigint' ? String(value) : value;
  });
  return choices.every((choice) => choice !== undefined) ? choices : undefined;
}
