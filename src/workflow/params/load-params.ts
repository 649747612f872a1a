import { isJsonText } from '../../values/exact-json.ts';
import { Failure } from '../../values/failure.ts';
import { isObject, type Json, type JsonObject } from '../../values/json.ts';
import { NAME } from '../forms/scalars.ts';
import type { Site } from '../site.ts';
import { withDefault } from './check-value.ts';
import { type Declaration, loadSchemaParams, type ReadFile } from './load-schema-params.ts';
import { loadTypedParam } from './load-typed-param.ts';
import { noParams, type Param, type ParamSet } from './param-set.ts';
import { scanParamText } from './param-text.ts';
import { paramsFromText, sortedEntries } from './supplied.ts';

export { paramsSchema } from './params-schema.ts';

/** A default with no name, which its place among the declarations will give it. */
interface Unnamed {
  readonly written: Json;
  readonly site: Site;
}

/** Reads `params` in any of its forms. `readFile` is given an external schema's path as it was written. */
export function loadParams(value: Json, site: Site, readFile: ReadFile): ParamSet {
  if (value === null) return noParams;
  if (Array.isArray(value)) {
    const entries = value.flatMap((item, index) => fromItem(item, site.at(index)));
    return { declared: named(entries), typed: value.some(isTyped) };
  }
  if (!isObject(value)) return { declared: named(fromItem(value, site)), typed: false };
  const fromSchema = loadSchemaParams(value, site, readFile);
  if (!fromSchema) return { declared: named(fromMap(value, site)), typed: false };
  return { declared: named(fromSchema.declarations), typed: true, schema: fromSchema.schema };
}

function isTyped(item: Json): boolean {
  return isObject(item) && item.name !== undefined;
}

function fromItem(item: Json, site: Site): (Declaration | Unnamed)[] {
  if (typeof item === 'string') return fromText(item, site);
  if (isObject(item)) return isTyped(item) ? [{ param: loadTypedParam(item, site), site }] : fromMap(item, site);
  if (item !== null && !Array.isArray(item)) return [{ written: item, site }];
  site.error('invalid parameter value: each item must be a string, a number, a boolean or a map');
  return [];
}

function fromText(text: string, site: Site): (Declaration | Unnamed)[] {
  try {
    const { values, json } = paramsFromText(text);
    const quoted = new Set(json === undefined ? quotedInText(text) : quotedInJson(json));
    return values.map(({ name, value }) =>
      name === undefined ? { written: value, site } : { param: plainParam(name, value, site, quoted.has(name)), site },
    );
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    site.error(error.message);
    return [];
  }
}

function quotedInText(text: string): (string | undefined)[] {
  return scanParamText(text).flatMap(({ name, isQuoted }) => (isQuoted ? name : []));
}

function quotedInJson(json: string): string[] {
  return Object.entries(JSON.parse(json)).flatMap(([name, value]) => (typeof value === 'string' ? name : []));
}

function fromMap(map: JsonObject, mapSite: Site): Declaration[] {
  return sortedEntries(map).map(([name, written]) => {
    const site = mapSite.at(name);
    if (!isObject(written)) return { param: plainParam(name, written, site, typeof written === 'string'), site };
    site.error(
      `invalid parameter value: parameter "${name}" must use object form with name, as the list item {name: ${name}, ...}`,
    );
    return { param: plainParam(name, null, site), site };
  });
}

function plainParam(name: string, written: Json, site: Site, isQuoted = false): Param {
  const param = withDefault({ name, type: 'string', required: false }, written, site);
  return isQuoted && isJsonText(param.default ?? '') ? { ...param, isQuoted } : param;
}

function named(entries: readonly (Declaration | Unnamed)[]): Param[] {
  const seen = new Set<string>();
  return entries.map((entry, index) => {
    if ('written' in entry) return plainParam(String(index + 1), entry.written, entry.site);
    const { name } = entry.param;
    if (!NAME.test(name)) {
      entry.site.error(`invalid parameter value: parameter name "${name}" must match ${NAME.source}`);
    } else if (seen.has(name)) {
      entry.site.error(`invalid parameter value: duplicate parameter name "${name}"`);
    }
    seen.add(name);
    return entry.param;
  });
}
