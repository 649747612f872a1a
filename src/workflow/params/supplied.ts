import { Failure } from '../../values/failure.ts';
import { isObject, type Json, type JsonObject, mapStrings, textOf } from '../../values/json.ts';
import { isWholeReference } from '../../values/references.ts';
import type { BoundParams, SuppliedParams, SuppliedValue } from './param-set.ts';
import { isJsonContainer, quoteParamValue, resolveParamJson, splitParamJson, splitParamText } from './param-text.ts';

type Resolve = (text: string) => Promise<string>;

/** The text of `--params` or standard input: a JSON object or array, or `[name=]value` tokens. */
export function paramsFromText(text: string): SuppliedParams {
  return fromJson(text.trim()) ?? { values: splitParamText(text) };
}

/** The arguments after `--`. The shell has split and unquoted them already. */
export function paramsFromArguments(args: readonly string[]): SuppliedParams {
  const lone = args.length === 1 ? args[0] : undefined;
  return fromJson(lone?.trim() ?? '') ?? { values: args.map(fromArgument) };
}

/** A map of values, or a list of maps and param texts. */
export function paramsFromValue(value: Json): SuppliedParams {
  return typeof value === 'string' ? paramsFromText(value) : { values: valuesOf(value) };
}

/**
 * A child step's `with.params`. They are split as written and resolved afterwards, so that inserted text can neither
 * add a param nor break one. A text that is one whole reference is itself param text.
 */
export async function resolveSuppliedParams(written: Json, resolve: Resolve): Promise<SuppliedParams> {
  if (typeof written === 'string') {
    const text = written.trim();
    const resolved = isWholeReference(text) ? await resolve(text) : await resolveParamJson(text, resolve);
    if (resolved !== undefined) return paramsFromText(resolved);
    refuseBrokenJson(text);
  }
  const values: SuppliedValue[] = [];
  for (const item of [written].flat()) {
    if (typeof item !== 'string') {
      for (const value of valuesOf(await mapStrings(item, resolve))) values.push(value);
      continue;
    }
    for (const { name, value } of splitParamText(item, true)) {
      values.push({ ...(name !== undefined && { name: await resolve(name) }), value: await resolve(value) });
    }
  }
  return { values };
}

/** Formats params as text that parses back to the same values. */
export function formatParams(params: BoundParams): string {
  return params.values.map(([name, value]) => `${name}=${quoteParamValue(value)}`).join(' ');
}

function fromJson(text: string): SuppliedParams | undefined {
  if (isJsonContainer(text)) return { values: splitParamJson(text), json: text };
  refuseBrokenJson(text);
  return undefined;
}

/** Split as words, mistyped JSON would silently start a run with its defaults and stray positional values. */
function refuseBrokenJson(text: string): void {
  if (/^[[{]\s*"/.test(text)) {
    throw new Failure('invalid parameter value: the parameters start like JSON but are not one valid JSON value');
  }
}

function fromArgument(argument: string): SuppliedValue {
  const name = /^[^\s="`]+(?==)/.exec(argument)?.[0];
  return name === undefined ? { value: argument } : { name, value: argument.slice(name.length + 1) };
}

function valuesOf(value: Json): SuppliedValue[] {
  if (value === null) return [];
  if (typeof value === 'string') return splitParamText(value);
  if (Array.isArray(value)) return value.flatMap(valuesOf);
  if (!isObject(value)) return [{ value: textOf(value) }];
  return sortedEntries(value).map(([name, item]) => ({ name, value: textOf(item ?? '') }));
}

export function sortedEntries(map: JsonObject): [string, Json][] {
  return Object.entries(map).sort(([a], [b]) => (a < b ? -1 : 1));
}
