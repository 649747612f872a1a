import type { Json } from '../json.ts';
import { checkDepth } from './limits.ts';

/** Go's values: a bigint is an int and a number is a float64. Maps keep a user's keys apart from JavaScript's. */
export type Value = null | boolean | string | bigint | number | Value[] | Dict;
export type Dict = Map<string, Value>;

/** JSON has one kind of number, so the whole ones become ints. */
export function valueFromJson(json: Json, depth = 0): Value {
  checkDepth(depth);
  if (typeof json === 'number') return Number.isSafeInteger(json) ? BigInt(json) : json;
  if (json === null || typeof json !== 'object') return json;
  if (Array.isArray(json)) return json.map((item) => valueFromJson(item, depth + 1));
  return new Map(Object.entries(json).map(([key, item]) => [key, valueFromJson(item, depth + 1)]));
}

export function isNumeric(value: Value): value is bigint | number {
  return typeof value === 'bigint' || typeof value === 'number';
}

export function isTrue(value: Value): boolean {
  if (Array.isArray(value)) return value.length > 0;
  return value instanceof Map ? value.size > 0 : Boolean(value) || Number.isNaN(value);
}

export function typeName(value: Value): string {
  if (value === null) return '<nil>';
  if (Array.isArray(value)) return '[]interface {}';
  if (value instanceof Map) return 'map[string]interface {}';
  if (isNumeric(value)) return typeof value === 'bigint' ? 'int' : 'float64';
  return typeof value === 'string' ? 'string' : 'bool';
}

/** Go orders text by code point; JavaScript's `<` would put an emoji before U+FFFD. */
export function compareText(a: string, b: string): number {
  let index = 0;
  while (index < a.length && a[index] === b[index]) index++;
  return (a.codePointAt(index) ?? -1) - (b.codePointAt(index) ?? -1);
}

export function sortedEntries(dict: Dict): [string, Value][] {
  return [...dict].sort(([a], [b]) => compareText(a, b));
}

export function toBytes(text: string): Uint8Array {
  return new TextEncoder().encode(text);
}

export function fromBytes(bytes: Uint8Array): string {
  return new TextDecoder('utf-8', { ignoreBOM: true }).decode(bytes);
}

/** The `$variables` of one block, over those of the blocks around it. */
export class VariableScope {
  #values?: Map<string, Value>;

  constructor(private readonly outer?: VariableScope) {}

  declare(name: string, value: Value): this {
    this.#values ??= new Map();
    this.#values.set(name, value);
    return this;
  }

  get(name: string): Value | undefined {
    return this.#values?.has(name) ? this.#values.get(name) : this.outer?.get(name);
  }

  /** False when no block declares the name. */
  assign(name: string, value: Value): boolean {
    if (!this.#values?.has(name)) return this.outer?.assign(name, value) ?? false;
    this.#values.set(name, value);
    return true;
  }
}
