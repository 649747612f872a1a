import { type ExactJson, fromJson, toJson } from './exact-json.ts';
import { Failure, messageOf } from './failure.ts';
import { canonicalJson, type Json } from './json.ts';

/** `missing`: the path names a key or an index that the data lacks. `error`: it does not apply to the data at all. */
type Selection = { readonly value: ExactJson } | { readonly missing: true } | { readonly error: string };

type Key = string | number;

/** The first result of a jq expression. Plain fields and indexes are read without loading jq. */
export async function select(data: ExactJson, expression: string): Promise<Selection> {
  const keys = plainKeys(expression.trim());
  return keys ? follow(data, keys) : selectWithJq(data, expression);
}

function plainKeys(expression: string): Key[] | undefined {
  if (expression === '.') return [];
  if (!expression.startsWith('.')) return undefined;
  const keys: Key[] = [];
  let read = 0;
  const parts = expression.matchAll(/\.([A-Za-z_]\w*)|\.?\[(-?\d+)\]|\."([^"\\]*)"|\.?\["([^"\\]*)"\]/gy);
  for (const [part, field, index, quoted, bracketed] of parts) {
    keys.push(field ?? quoted ?? bracketed ?? Number(index));
    read += part.length;
  }
  return read === expression.length ? keys : undefined;
}

function follow(data: ExactJson, keys: readonly Key[]): Selection {
  let value: ExactJson | undefined = data;
  for (const key of keys) {
    if (value === null || value === undefined) return { missing: true };
    if (typeof key === 'string' && value instanceof Map) value = value.get(key);
    else if (typeof key === 'number' && Array.isArray(value)) value = value.at(key);
    else return { error: `${JSON.stringify(key)} needs ${typeof key === 'string' ? 'an object' : 'an array'}` };
  }
  return value === undefined ? { missing: true } : { value };
}

/** jq computes in doubles. If that would round the data, jq only finds the path, and the value is read here. */
async function selectWithJq(data: ExactJson, expression: string): Promise<Selection> {
  let isRounded = false;
  const rounded = toJson(data, (long) => {
    isRounded = true;
    return finite(Number(long.text));
  });
  const result = await firstResult(expression, rounded);
  if (!('json' in result)) return result;
  if (!isRounded) return { value: fromJson(result.json) };
  const place = await firstResult(`path(${expression}\n)`, rounded);
  if ('json' in place && isKeyList(place.json)) return follow(data, place.json);
  const nudged = toJson(data, (long) => finite(Number(long.text)) * (long.isInteger ? 1 - 1e-9 : 1));
  const second = await firstResult(expression, nudged);
  if ('json' in second && canonicalJson(second.json) === canonicalJson(result.json)) {
    return { value: fromJson(result.json) };
  }
  throw new Failure(`"${expression}" computes with an integer too large for jq to keep exact: read it by a plain path`);
}

async function firstResult(
  expression: string,
  input: Json,
): Promise<{ json: Json } | { missing: true } | { error: string }> {
  const { runJq } = await import('./jq.ts');
  try {
    const [json] = await runJq(expression, input);
    return json === undefined ? { missing: true } : { json };
  } catch (error) {
    if (error instanceof Failure) return { error: messageOf(error) };
    throw error;
  }
}

function finite(number: number): number {
  return Math.max(-Number.MAX_VALUE, Math.min(Number.MAX_VALUE, number));
}

function isKeyList(value: Json): value is Key[] {
  return Array.isArray(value) && value.every((key) => typeof key === 'string' || Number.isInteger(key));
}
