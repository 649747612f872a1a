import { Failure } from './failure.ts';
import { isObject, type Json, plainDecimal, tryParseJson } from './json.ts';

/** A number that a double would round, such as a 64-bit id. */
export class LongNumber {
  constructor(readonly text: string) {}

  get isInteger(): boolean {
    return !this.text.includes('.');
  }
}

/** JSON data whose numbers keep every digit. */
export type ExactJson = string | number | boolean | null | LongNumber | ExactJson[] | Map<string, ExactJson>;

export const MAX_DATA_DEPTH = 1000;

export function exactNumber(written: string): number | LongNumber {
  const number = Number(written);
  if (String(number) === written) return number;
  const text = plainDecimal(written);
  return plainDecimal(String(number)) === text ? number : new LongNumber(text);
}

export function isJsonText(text: string): boolean {
  return tryParseJson(text) !== undefined;
}

/** `undefined` when the text is not JSON. Throws a `Failure` past the limit on nesting. */
export function parseExact(text: string): ExactJson | undefined {
  if (!isJsonText(text)) return undefined;
  const token = /[[\]{}"]|[^\s,:[\]{}"]+/g;
  const read = (depth: number): ExactJson | undefined => {
    const [word = ''] = token.exec(text) ?? [];
    if (word === ']' || word === '}') return undefined;
    if (word === '"') {
      const start = token.lastIndex - 1;
      token.lastIndex = closingQuote(text, start) + 1;
      return JSON.parse(text.slice(start, token.lastIndex));
    }
    if (word !== '[' && word !== '{') return /^[tfn]/.test(word) ? JSON.parse(word) : exactNumber(word);
    if (depth >= MAX_DATA_DEPTH) throw new Failure(`JSON data is nested past the limit of ${MAX_DATA_DEPTH} levels`);
    const items: ExactJson[] = [];
    for (let item = read(depth + 1); item !== undefined; item = read(depth + 1)) items.push(item);
    if (word === '[') return items;
    const members = new Map<string, ExactJson>();
    for (let at = 0; at < items.length; at += 2) members.set(items[at] as string, items[at + 1] as ExactJson);
    return members;
  };
  return read(0);
}

/**
 * The index of the unescaped quote that closes the one at `open`, or the text's length if there is none.
 * A regular expression would run out of stack on a string of millions of escapes.
 */
export function closingQuote(text: string, open: number): number {
  let index = open + 1;
  while (index < text.length && text[index] !== '"') index += text[index] === '\\' ? 2 : 1;
  return Math.min(index, text.length);
}

/** Like `JSON.parse`, but `undefined` for bad text; and an integer that a double would round becomes its digits. */
export function parseJson(text: string): Json | undefined {
  const data = parseExact(text);
  return data === undefined ? undefined : toJson(data, (long) => (long.isInteger ? long.text : Number(long.text)));
}

export function toJson(data: ExactJson, convert: (long: LongNumber) => Json): Json {
  if (data instanceof LongNumber) return convert(data);
  if (Array.isArray(data)) return data.map((item) => toJson(item, convert));
  if (data instanceof Map) return Object.fromEntries([...data].map(([key, item]) => [key, toJson(item, convert)]));
  return data;
}

export function fromJson(value: Json): ExactJson {
  if (Array.isArray(value)) return value.map(fromJson);
  if (isObject(value)) return new Map(Object.entries(value).map(([key, item]) => [key, fromJson(item)]));
  return value;
}

/** Serialises compactly, with sorted keys. */
export function exactJsonText(data: ExactJson): string {
  if (data instanceof LongNumber) return data.text;
  if (Array.isArray(data)) return `[${data.map(exactJsonText).join(',')}]`;
  if (!(data instanceof Map)) return JSON.stringify(data);
  const keys = [...data.keys()].sort();
  return `{${keys.map((key) => `${JSON.stringify(key)}:${exactJsonText(data.get(key) as ExactJson)}`).join(',')}}`;
}

/** The text that a reference to this value expands to. */
export function exactTextOf(data: ExactJson): string {
  if (typeof data === 'string') return data;
  return typeof data === 'number' ? plainDecimal(String(data)) : exactJsonText(data);
}
