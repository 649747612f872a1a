import { isObject, type Json, type JsonObject } from '../../values/json.ts';
import type { Form, FormField } from '../form.ts';
import type { Site } from '../site.ts';
import { loadText, withoutUndefined } from './constraints.ts';
import { formKeys } from './form-schema.ts';
import { loadField } from './load-field.ts';
import { NAME } from './scalars.ts';

export { formSchema } from './form-schema.ts';

/** Reports every fault at `site`, and returns what could be read of the form. */
export function loadForm(value: Json, site: Site): Form | undefined {
  if (!isObject(value)) {
    site.error(`${/with\.(push_back\.)?form$/.exec(site.path)?.[0] ?? 'form'} must be an object schema`);
    return undefined;
  }
  const known = Object.keys(formKeys);
  for (const key of Object.keys(value)) {
    if (!known.includes(key)) site.unknownKey(key, known, `unsupported form schema field "${key}"`);
  }
  const { type, properties = {}, required = [], additionalProperties = false } = value;
  if (type !== 'object') site.at('type').error('form type must be object');
  if (typeof additionalProperties !== 'boolean') {
    site.at('additionalProperties').error('form additionalProperties must be a boolean');
  }
  if (!isObject(properties)) {
    site.at('properties').error('form properties must be an object');
    return undefined;
  }
  return withoutUndefined({
    type: 'object',
    title: loadText(value, 'title', site, 'form'),
    description: loadText(value, 'description', site, 'form'),
    properties: loadProperties(properties, site.at('properties')),
    required: loadRequired(required, properties, site.at('required')),
    additionalProperties: additionalProperties === true,
  });
}

function loadProperties(written: JsonObject, site: Site): Record<string, FormField> {
  const fields: Record<string, FormField> = {};
  for (const [name, schema] of Object.entries(written)) {
    const field = loadField(name, schema, site.at(name));
    if (!NAME.test(name)) site.at(name).error(`form property name "${name}" must match ${NAME.source}`);
    else if (field) fields[name] = field;
  }
  return fields;
}

function loadRequired(written: Json, properties: JsonObject, site: Site): string[] | undefined {
  if (!Array.isArray(written) || !written.every((name) => typeof name === 'string')) {
    site.error('form required must be an array of property names');
    return undefined;
  }
  const names = new Set<string>();
  for (const [index, name] of written.entries()) {
    if (!Object.hasOwn(properties, name)) site.at(index).error(`required form property "${name}" is not declared`);
    else if (names.has(name)) site.at(index).error(`required form property "${name}" is duplicated`);
    names.add(name);
  }
  return names.size > 0 ? [...names] : undefined;
}
