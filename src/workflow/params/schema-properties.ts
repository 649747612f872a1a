import { isJsonText } from '../../values/exact-json.ts';
import { isObject, type Json, type JsonObject } from '../../values/json.ts';
import { compileSchema } from '../../values/json-schema.ts';
import type { Variables } from '../../values/scope.ts';
import type { FieldType } from '../form.ts';
import { withoutUndefined } from '../forms/constraints.ts';
import { commonType, isFieldType, isScalar } from '../forms/scalars.ts';
import type { Param } from './param-set.ts';

/** The properties that a params schema declares, directly or through `allOf` and local `$ref`s. */
export function propertiesOf(schema: JsonObject): Map<string, JsonObject> {
  const properties = new Map<string, JsonObject>();
  for (const part of partsOf(schema, schema)) {
    for (const [name, property] of Object.entries(isObject(part.properties) ? part.properties : {})) {
      properties.set(name, Object.assign({}, ...partsOf(property, schema).reverse(), properties.get(name)));
    }
  }
  return properties;
}

/** A schema and those that it includes, nearest first. */
function partsOf(schema: Json, root: JsonObject): JsonObject[] {
  const parts = new Set<Json | undefined>([schema]);
  for (const part of parts) {
    if (!isObject(part)) continue;
    if (typeof part.$ref === 'string' && part.$ref.startsWith('#/')) parts.add(followPointer(part.$ref, root));
    for (const included of Array.isArray(part.allOf) ? part.allOf : []) parts.add(included);
  }
  return [...parts].filter(isObject);
}

/** Follows a local `$ref`, such as `#/$defs/name`. */
export function followPointer(pointer: string, root: JsonObject): Json | undefined {
  const keys = pointer.split('/').slice(1);
  return keys.reduce<Json | undefined>((node, key) => (isObject(node) ? node[key] : undefined), root);
}

/** A property that is not of one scalar type is a string param, which only the schema checks. */
export function paramOfProperty(name: string, property: JsonObject, required: boolean): Param {
  const type = scalarType(property);
  const description = typeof property.description === 'string' ? property.description : undefined;
  if (!type) return withoutUndefined({ name, type: 'string', required, description });
  const limit = (key: string): number | undefined => (typeof property[key] === 'number' ? property[key] : undefined);
  return withoutUndefined({
    name,
    type,
    required,
    description,
    enum: choicesOf(property)?.filter(isScalar),
    minimum: limit('minimum'),
    maximum: limit('maximum'),
    minLength: limit('minLength'),
    maxLength: limit('maxLength'),
    pattern: typeof property.pattern === 'string' ? property.pattern : undefined,
  });
}

function scalarType(property: JsonObject): FieldType | undefined {
  if (property.type === undefined) return commonType(choicesOf(property) ?? []);
  const types = [property.type].flat().filter((type) => type !== 'null');
  return types.length === 1 && isFieldType(types[0]) ? types[0] : undefined;
}

function choicesOf(property: JsonObject): Json[] | undefined {
  if (Array.isArray(property.enum)) return property.enum;
  const options = Array.isArray(property.oneOf) ? property.oneOf : [property];
  const choices = options.map((option) => (isObject(option) ? option.const : undefined));
  return choices.every((choice) => choice !== undefined) ? choices : undefined;
}

/** Whether a schema explicitly allows params that it does not name. */
export function acceptsOtherNames(schema: JsonObject | undefined): boolean {
  return Boolean(schema?.additionalProperties || schema?.patternProperties);
}

/** Validates final values. A value with no single type may be meant as JSON or as text, so either reading may pass. */
export function schemaProblems(schema: JsonObject, values: Variables): string[] {
  const validate = compileSchema(schema);
  const properties = propertiesOf(schema);
  const read = (prefersJson: boolean): JsonObject => {
    const entries = [...values].map(([name, text]) => {
      const type = scalarType(properties.get(name) ?? {});
      const isEncoded = type ? type !== 'string' : prefersJson || /^[[{]/.test(text);
      return [name, isEncoded && isJsonText(text) ? JSON.parse(text) : text];
    });
    return Object.fromEntries(entries);
  };
  const problems = validate(read(true));
  return problems.length > 0 && validate(read(false)).length > 0 ? problems : [];
}
