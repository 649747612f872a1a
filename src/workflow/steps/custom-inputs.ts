import { isObject, type Json, type JsonObject } from '../../values/json.ts';
import { compileSchema } from '../../values/json-schema.ts';
import { hasReference, isWholeReference } from '../../values/references.ts';

type Check = (inputs: Json) => string[];

/** Compiles at the first call, so that an action in the base config costs nothing to a workflow that never uses it. */
export function inputChecker(schema: JsonObject): Check {
  const checks = new Map<string, Check>();
  let strict: Check | undefined;
  return (inputs) => {
    strict ??= compileSchema(schema, { useDefaults: true });
    const faults = strict(inputs);
    if (faults.length === 0) return faults;
    const relaxed = exempting(schema, inputs, schema);
    if (relaxed === schema || !isObject(relaxed)) return faults;
    const key = JSON.stringify(relaxed);
    const check = checks.get(key) ?? compileSchema(relaxed);
    checks.set(key, check);
    return check(inputs);
  };
}

/** The schema, changed to let through each part of the value that is only known at run time. */
function exempting(written: Json, value: Json, root: JsonObject, inList = false): Json {
  const schema = followReference(written, root);
  if (!isObject(schema)) return written;
  if (typeof value === 'string') {
    if (!isDeferred(value, schema)) return written;
    // The items of a list share one rule, which must still bind the others.
    return inList ? { const: value } : {};
  }
  if (Array.isArray(value)) {
    const { items = true } = schema;
    const exempt = value.map((item) => exempting(items, item, root, true)).filter((item) => item !== items);
    return exempt.length > 0 ? { ...schema, items: { anyOf: [items, ...exempt] } } : written;
  }
  if (!isObject(value)) return written;
  const properties = isObject(schema.properties) ? schema.properties : {};
  const changed = Object.entries(value).flatMap(([key, part]) => {
    const rule = (Object.hasOwn(properties, key) ? properties[key] : schema.additionalProperties) ?? true;
    const exempt = exempting(rule, part, root, inList);
    return exempt === rule ? [] : [[key, exempt]];
  });
  if (changed.length === 0) return written;
  const definitions = written === root ? { $defs: root.$defs ?? {}, definitions: root.definitions ?? {} } : {};
  return { ...definitions, ...schema, properties: { ...properties, ...Object.fromEntries(changed) } } as JsonObject;
}

function followReference(schema: Json, root: JsonObject): Json | undefined {
  if (!isObject(schema) || typeof schema.$ref !== 'string' || !schema.$ref.startsWith('#/')) return schema;
  const step = (from: Json | undefined, key: string): Json | undefined => (isObject(from) ? from[key] : undefined);
  return schema.$ref.slice(2).split('/').reduce<Json | undefined>(step, root);
}

function isDeferred(text: string, schema: JsonObject): boolean {
  const types = [schema.type ?? 'string'].flat();
  if (types.every((type) => type === 'object' || type === 'array')) return false;
  if (isWholeReference(text) || /^`[^`]+`$/.test(text)) return true;
  const isFreeText = types.includes('string') && !schema.enum && !schema.oneOf && schema.const === undefined;
  return isFreeText && (hasReference(text) || /`[^`]+`/.test(text));
}
