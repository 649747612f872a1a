import { isObject, type Json, type JsonObject } from '../../values/json.ts';
import { compileSchema } from '../../values/json-schema.ts';
import { hasReference, isWholeReference } from '../../values/references.ts';
import { followPointer } from '../params/schema-properties.ts';
import type { Field } from '../source/field.ts';
import type { LoadReport } from '../source/report.ts';

type InputCheck = (inputs: Json) => string[];

/** Compiles at the first call, so that an action in the base config costs nothing to a workflow that never uses it. */
export function inputChecker(schema: JsonObject): InputCheck {
  const checks = new Map<string, InputCheck>();
  let strict: InputCheck | undefined;
  return (inputs) => {
    strict ??= compileSchema(schema, { useDefaults: true });
    const faults = strict(inputs);
    if (faults.length === 0) return faults;
    const relaxed = relaxSchema(schema, inputs, schema);
    if (relaxed === schema || !isObject(relaxed)) return faults;
    const key = JSON.stringify(relaxed);
    const check = checks.get(key) ?? compileSchema(relaxed);
    checks.set(key, check);
    return check(inputs);
  };
}

/** Relaxes the schema to accept each part of `value` that is only known at run time. */
function relaxSchema(written: Json, value: Json, root: JsonObject, inList = false): Json {
  const schema = followReference(written, root);
  if (!isObject(schema)) return written;
  if (typeof value === 'string') {
    if (!isDeferred(value, schema)) return written;
    // A list's items share one schema, which must still apply to the other items.
    return inList ? { const: value } : {};
  }
  if (Array.isArray(value)) {
    const { items = true } = schema;
    const exempt = value.map((item) => relaxSchema(items, item, root, true)).filter((item) => item !== items);
    return exempt.length > 0 ? { ...schema, items: { anyOf: [items, ...exempt] } } : written;
  }
  if (!isObject(value)) return written;
  const properties = isObject(schema.properties) ? schema.properties : {};
  const changed = Object.entries(value).flatMap(([key, part]) => {
    const rule = (Object.hasOwn(properties, key) ? properties[key] : schema.additionalProperties) ?? true;
    const exempt = relaxSchema(rule, part, root, inList);
    return exempt === rule ? [] : [[key, exempt]];
  });
  if (changed.length === 0) return written;
  const definitions = written === root ? { $defs: root.$defs ?? {}, definitions: root.definitions ?? {} } : {};
  return { ...definitions, ...schema, properties: { ...properties, ...Object.fromEntries(changed) } } as JsonObject;
}

function followReference(schema: Json, root: JsonObject): Json | undefined {
  if (!isObject(schema) || typeof schema.$ref !== 'string' || !schema.$ref.startsWith('#/')) return schema;
  return followPointer(schema.$ref, root);
}

function isDeferred(text: string, schema: JsonObject): boolean {
  const types = [schema.type ?? 'string'].flat();
  if (types.every((type) => type === 'object' || type === 'array')) return false;
  if (isWholeReference(text) || /^`[^`]+`$/.test(text)) return true;
  const isFreeText = types.includes('string') && !schema.enum && !schema.oneOf && schema.const === undefined;
  return isFreeText && (hasReference(text) || /`[^`]+`/.test(text));
}

/** Compiling is slow, and a generated file may repeat one schema in thousands of steps. */
const validSchemas = new WeakMap<LoadReport, Set<string>>();

export function isObjectSchema({ type, properties, $ref, allOf, anyOf, oneOf }: JsonObject): boolean {
  return type === undefined
    ? Boolean(properties ?? $ref ?? allOf ?? anyOf ?? oneOf)
    : [type].flat().every((one) => one === 'object');
}

export function loadObjectSchema(field: Field, name: string): JsonObject {
  const schema = field.object;
  const text = JSON.stringify(schema);
  const valid = validSchemas.get(field.report) ?? new Set();
  if (valid.has(text)) return schema;
  if (!isObjectSchema(schema) && text !== '{}') field.error(`${name} must resolve to an object schema`);
  else if (field.tryOrReport(() => compileSchema(schema), 'error')) validSchemas.set(field.report, valid.add(text));
  return schema;
}
