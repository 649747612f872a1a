import { Failure, messageOf } from '../../values/failure.ts';
import { isObject, type Json, type JsonObject } from '../../values/json.ts';
import { compileSchema } from '../../values/json-schema.ts';
import type { Site } from '../site.ts';
import { withDefault } from './check-value.ts';
import type { Param } from './param-set.ts';
import { paramOfProperty, propertiesOf } from './schema-properties.ts';

export type ReadFile = (path: string) => string | undefined;

export interface Declaration {
  readonly param: Param;
  readonly site: Site;
}

export interface SchemaParams {
  readonly schema?: JsonObject;
  readonly declarations: readonly Declaration[];
}

/** Gives nothing for a plain map of defaults, which may well have a key called `type` or `schema`. */
export function loadSchemaParams(written: JsonObject, site: Site, readFile: ReadFile): SchemaParams | undefined {
  if (written.type === 'object' && typeof written.properties === 'object') {
    return declare(written, {}, site, (name) => site.at('properties', name));
  }
  if (!namesSchema(written)) return undefined;
  const values = written.values ?? {};
  if (!isObject(values)) site.at('values').error('params values must be a map of defaults');
  const schema = readSchema(written.schema ?? null, site.at('schema'), readFile);
  if (!schema || !isObject(values)) return { declarations: [] };
  const siteOf = (name: string): Site => (Object.hasOwn(values, name) ? site.at('values', name) : site.at('schema'));
  return declare(schema, values, site.at('schema'), siteOf);
}

function namesSchema({ schema, values, ...others }: JsonObject): boolean {
  if (schema === undefined || Object.keys(others).length > 0) return false;
  return values !== undefined || isObject(schema) || (typeof schema === 'string' && /\/|\.json$/i.test(schema));
}

function readSchema(source: Json, site: Site, readFile: ReadFile): JsonObject | undefined {
  if (isObject(source)) return source;
  if (typeof source !== 'string') {
    site.error('params schema must be the path of a JSON Schema file, or a map');
    return undefined;
  }
  if (/^[a-z][a-z0-9+.-]*:\/\//i.test(source)) {
    site.error(
      'a params schema given by URL is unsupported; save it beside the workflow and give its path',
      'params schema URL',
    );
    return undefined;
  }
  const text = readFile(source);
  try {
    if (text === undefined) throw new Failure('file not found');
    const schema: Json = JSON.parse(text.replace(/^\uFEFF/, ''));
    if (!isObject(schema)) throw new Failure('it must hold a JSON object');
    return schema;
  } catch (error) {
    site.error(`failed to load params schema ${source}: ${messageOf(error)}`);
    return undefined;
  }
}

function declare(schema: JsonObject, values: JsonObject, site: Site, siteOf: (name: string) => Site): SchemaParams {
  try {
    if (schema.properties !== undefined && !isObject(schema.properties)) throw new Failure('properties must be a map');
    compileSchema(schema);
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    site.error(`invalid params schema: ${error.message}`);
    return { declarations: [] };
  }
  const properties = propertiesOf(schema);
  const required = Array.isArray(schema.required) ? schema.required.map(String) : [];
  const names = new Set([...properties.keys(), ...required, ...Object.keys(values)]);
  const declarations = [...names].map((name) => {
    const property = properties.get(name) ?? {};
    const param = paramOfProperty(name, property, required.includes(name));
    const written = Object.hasOwn(values, name) ? values[name] : property.default;
    return { param: withDefault(param, written, siteOf(name)), site: siteOf(name) };
  });
  return { schema, declarations };
}
