import type { ExactJson } from '../../values/exact-json.ts';
import { isObject, type Json, type JsonObject, objectIn } from '../../values/json.ts';

// A CLI refuses to start on a schema that it or its model does not support, so such a schema is not passed to it. The
// reply is still validated against it, like any `output_schema`.

/** Claude Code compiles a schema as strict draft-07, and makes it the input of a tool, which must be a plain object. */
export function claudeSchema({ $schema: _, ...schema }: JsonObject): JsonObject | undefined {
  if (schema.type !== 'object' || schema.anyOf || schema.oneOf || schema.allOf) return undefined;
  const { Ajv } = require('ajv') as typeof import('ajv');
  try {
    new Ajv({ logger: false, validateFormats: false }).compile(schema);
    return schema;
  } catch {
    return undefined;
  }
}

const STRICT_KEYWORDS = ['type', 'enum', 'description', 'minimum', 'maximum', 'minItems', 'maxItems'];
const COMBINERS = ['$ref', 'anyOf', 'oneOf', 'allOf', 'prefixItems', 'patternProperties'];

/**
 * Converts a schema to OpenAI's strict mode, which Codex uses: few keywords, closed objects, every property required.
 * An optional property becomes nullable, and `withoutAddedNulls` removes it from the answer.
 */
export function strictSchema(schema: JsonObject): JsonObject | undefined {
  return schema.type === 'object' ? strictNode(schema) : undefined;
}

function strictNode(node: Json | undefined): JsonObject | undefined {
  if (!isObject(node) || COMBINERS.some((key) => key in node)) return undefined;
  const choices = node.const === undefined ? node.enum : [node.const];
  const isText = Array.isArray(choices) && choices.every((choice) => typeof choice === 'string');
  const type = node.type ?? (isText ? 'string' : undefined);
  if (type === undefined) return undefined;
  const kept = Object.fromEntries(Object.entries(node).filter(([key]) => STRICT_KEYWORDS.includes(key)));
  const types = [type].flat();
  const items = types.includes('array') ? strictNode(node.items) : {};
  const members = types.includes('object') ? strictMembers(node) : {};
  if (!items || !members) return undefined;
  return { ...kept, type, ...(choices && { enum: choices }), ...(types.includes('array') && { items }), ...members };
}

function strictMembers(node: JsonObject): JsonObject | undefined {
  const declared = objectIn(node.properties);
  const names = Object.keys(declared);
  const required = requiredOf(node);
  const isOpen = names.length === 0 || (node.additionalProperties ?? false) !== false;
  if (isOpen || required.some((name) => !names.includes(String(name)))) return undefined;
  const properties: [string, Json][] = [];
  for (const name of names) {
    const property = strictNode(declared[name]);
    if (!property) return undefined;
    properties.push([name, required.includes(name) ? property : { anyOf: [property, { type: 'null' }] }]);
  }
  return { properties: Object.fromEntries(properties), required: names, additionalProperties: false };
}

function requiredOf({ required }: JsonObject): Json[] {
  return Array.isArray(required) ? required : [];
}

/** Converts an answer that fits `strictSchema(schema)` into one that fits `schema`. */
export function withoutAddedNulls(value: ExactJson, schema: JsonObject): ExactJson {
  if (Array.isArray(value)) return value.map((item) => withoutAddedNulls(item, objectIn(schema.items)));
  if (!(value instanceof Map)) return value;
  const members = [...value].map(([name, member]) => ({
    name,
    member,
    rule: objectIn(objectIn(schema.properties)[name]),
  }));
  return new Map(
    members
      .filter(
        ({ name, member, rule }) =>
          member !== null || requiredOf(schema).includes(name) || [rule.type].flat().includes('null'),
      )
      .map(({ name, member, rule }) => [name, withoutAddedNulls(member, rule)]),
  );
}
