import type { JsonObject } from '../../values/json.ts';
import { compileSchema } from '../../values/json-schema.ts';
import type { Field } from '../source/field.ts';
import type { Report } from '../source/report.ts';

/** Compiling is slow, and a generated file may repeat one schema in thousands of steps. */
const soundSchemas = new WeakMap<Report, Set<string>>();

export function isObjectSchema({ type, properties, $ref, allOf, anyOf, oneOf }: JsonObject): boolean {
  return type === undefined
    ? Boolean(properties ?? $ref ?? allOf ?? anyOf ?? oneOf)
    : [type].flat().every((one) => one === 'object');
}

export function loadObjectSchema(field: Field, name: string): JsonObject {
  const schema = field.object;
  const text = JSON.stringify(schema);
  const sound = soundSchemas.get(field.report) ?? new Set();
  if (sound.has(text)) return schema;
  if (!isObjectSchema(schema) && text !== '{}') field.error(`${name} must resolve to an object schema`);
  else if (field.attempt(() => compileSchema(schema))) soundSchemas.set(field.report, sound.add(text));
  return schema;
}
