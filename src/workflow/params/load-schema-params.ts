import { Failure, messageOf } from '../../values/failure.ts';
import { isObject, type Json, type JsonObject } from '../../values/json.ts';
import { compileSchema } from '../../values/json-schema.ts';
import type { SourceLocation } from '../problem.ts';
import { withDefault } from './check-value.ts';
import type { Param } from './param-set.ts';
import { paramOfProperty, propertiesOf } from './schema-properties.ts';

export type ReadFile = (path: string) => string | undefined;

export interface Declaration {
  readonly param: Param;
  readonly location: SourceLocation;
}

interface SchemaParams {
  readonly schema?: JsonObject;
  readonly declarations: readonly Declaration[];
}

/** Loads params written as a JSON Schema. `undefined` for a plain map, even with a `type` or `schema` key. */
export function loadSchemaParams(
  written: JsonObject,
  location: SourceLocation,
  readFile: ReadFile,
): SchemaParams | undefined {
  if (written.type === 'object' && typeof written.properties === 'object') {
    return declare(written, {}, location, (name) => location.at('properties', name));
  }
  if (!namesSchema(written)) return undefined;
  const values = written.values ?? {};
  if (!isObject(values)) location.at('values').error('params values must be a map of defaults');
  const schema = readSchema(written.schema ?? null, location.at('schema'), readFile);
  if (!schema || !isObject(values)) return { declarations: [] };
  const locationOf = (name: string): SourceLocation =>
    Object.hasOwn(values, name) ? location.at('values', name) : location.at('schema');
  return declare(schema, values, location.at('schema'), locationOf);
}

function namesSchema({ schema, values, ...others }: JsonObject): boolean {
  if (schema === undefined || Object.keys(others).length > 0) return false;
  return values !== undefined || isObject(schema) || (typeof schema === 'string' && /\/|\.json$/i.test(schema));
}

function readSchema(source: Json, location: SourceLocation, readFile: ReadFile): JsonObject | undefined {
  if (isObject(source)) return source;
  if (typeof source !== 'string') {
    return location.error('params schema must be the path of a JSON Schema file, or a map');
  }
  if (/^[a-z][a-z0-9+.-]*:\/\//i.test(source)) {
    return location.error(
      'a params schema given by URL is unsupported; save it beside the workflow and give its path',
      'params schema URL',
    );
  }
  const text = readFile(source);
  try {
    if (text === undefined) throw new Failure('file not found');
    const schema: Json = JSON.parse(text.replace(/^\uFEFF/, ''));
    if (!isObject(schema)) throw new Failure('it must hold a JSON object');
    return schema;
  } catch (error) {
    return location.error(`failed to load params schema ${source}: ${messageOf(error)}`);
  }
}

function declare(
  schema: JsonObject,
  values: JsonObject,
  location: SourceLocation,
  locationOf: (name: string) => SourceLocation,
): SchemaParams {
  try {
    if (schema.properties !== undefined && !isObject(schema.properties)) throw new Failure('properties must be a map');
    compileSchema(schema);
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    location.error(`invalid params schema: ${error.message}`);
    return { declarations: [] };
  }
  const properties = propertiesOf(schema);
  const required = Array.isArray(schema.required) ? schema.required.map(String) : [];
  const names = new Set([...properties.keys(), ...required, ...Object.keys(values)]);
  const declarations = [...names].map((name) => {
    const property = properties.get(name) ?? {};
    const param = paramOfProperty(name, property, required.includes(name));
    const written = Object.hasOwn(values, name) ? values[name] : property.default;
    return { param: withDefault(param, written, locationOf(name)), location: locationOf(name) };
  });
  return { schema, declarations };
}
