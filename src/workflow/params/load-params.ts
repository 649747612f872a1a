import { isJsonText } from '../../values/exact-json.ts';
import { Failure } from '../../values/failure.ts';
import { isObject, type Json, type JsonObject } from '../../values/json.ts';
import { NAME } from '../forms/scalars.ts';
import type { SourceLocation } from '../problem.ts';
import { withDefault } from './check-value.ts';
import { type Declaration, loadSchemaParams, type ReadFile } from './load-schema-params.ts';
import { loadTypedParam } from './load-typed-param.ts';
import { noParams, type Param, type ParamSet } from './param-set.ts';
import { scanParamText } from './param-text.ts';
import { paramsFromText, sortedEntries } from './supplied.ts';

/** A positional default. It is named after its position among the declarations. */
interface Unnamed {
  readonly written: Json;
  readonly location: SourceLocation;
}

/** Reads `params` in any of its forms. `readFile` is given an external schema's path as it was written. */
export function loadParams(value: Json, location: SourceLocation, readFile: ReadFile): ParamSet {
  if (value === null) return noParams;
  if (Array.isArray(value)) {
    const entries = value.flatMap((item, index) => fromItem(item, location.at(index)));
    return { declared: named(entries), typed: value.some(isTyped) };
  }
  if (!isObject(value)) return { declared: named(fromItem(value, location)), typed: false };
  const fromSchema = loadSchemaParams(value, location, readFile);
  if (!fromSchema) return { declared: named(fromMap(value, location)), typed: false };
  return { declared: named(fromSchema.declarations), typed: true, schema: fromSchema.schema };
}

function isTyped(item: Json): boolean {
  return isObject(item) && item.name !== undefined;
}

function fromItem(item: Json, location: SourceLocation): (Declaration | Unnamed)[] {
  if (typeof item === 'string') return fromText(item, location);
  if (isObject(item))
    return isTyped(item) ? [{ param: loadTypedParam(item, location), location }] : fromMap(item, location);
  if (item !== null && !Array.isArray(item)) return [{ written: item, location }];
  location.error('invalid parameter value: each item must be a string, a number, a boolean or a map');
  return [];
}

function fromText(text: string, location: SourceLocation): (Declaration | Unnamed)[] {
  try {
    const { values, json } = paramsFromText(text);
    const quoted = new Set(json === undefined ? quotedInText(text) : quotedInJson(json));
    return values.map(({ name, value }) =>
      name === undefined
        ? { written: value, location }
        : { param: plainParam(name, value, location, quoted.has(name)), location },
    );
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    location.error(error.message);
    return [];
  }
}

function quotedInText(text: string): (string | undefined)[] {
  return scanParamText(text).flatMap(({ name, isQuoted }) => (isQuoted ? name : []));
}

function quotedInJson(json: string): string[] {
  return Object.entries(JSON.parse(json)).flatMap(([name, value]) => (typeof value === 'string' ? name : []));
}

function fromMap(map: JsonObject, mapLocation: SourceLocation): Declaration[] {
  return sortedEntries(map).map(([name, written]) => {
    const location = mapLocation.at(name);
    if (!isObject(written))
      return { param: plainParam(name, written, location, typeof written === 'string'), location };
    location.error(
      `invalid parameter value: parameter "${name}" must use object form with name, as the list item {name: ${name}, ...}`,
    );
    return { param: plainParam(name, null, location), location };
  });
}

function plainParam(name: string, written: Json, location: SourceLocation, isQuoted = false): Param {
  const param = withDefault({ name, type: 'string', required: false }, written, location);
  return isQuoted && isJsonText(param.default ?? '') ? { ...param, isQuoted } : param;
}

function named(entries: readonly (Declaration | Unnamed)[]): Param[] {
  const seen = new Set<string>();
  return entries.map((entry, index) => {
    if ('written' in entry) return plainParam(String(index + 1), entry.written, entry.location);
    const { name } = entry.param;
    if (!NAME.test(name)) {
      entry.location.error(`invalid parameter value: parameter name "${name}" must match ${NAME.source}`);
    } else if (seen.has(name)) {
      entry.location.error(`invalid parameter value: duplicate parameter name "${name}"`);
    }
    seen.add(name);
    return entry.param;
  });
}
