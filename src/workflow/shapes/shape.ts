import type { JsonObject } from '../../values/json.ts';

export type Kind = 'string' | 'integer' | 'number' | 'boolean' | 'array' | 'object';

/** What may be written in one place. The loader checks files against these, and the JSON Schema is made from them. */
export interface Shape {
  /** Absent when any value will do. */
  readonly kinds?: readonly Kind[];
  /** For editors. */
  readonly about?: string;
  /** The error for a value of another kind, when the plain one will not do. */
  readonly wrongKind?: string;
  /** By default a key with no value counts as absent. */
  readonly refusesNull?: boolean;
  /** The error when the key is absent. */
  readonly missing?: string;
  /** The error for blank text, or an empty list or map. */
  readonly empty?: string;
  /** `choices`, `pattern` and `mismatch` apply only to strings. */
  readonly choices?: readonly string[];
  readonly pattern?: RegExp;
  readonly mismatch?: (text: string) => string;
  readonly minimum?: number;
  readonly maximum?: number;
  readonly outOfRange?: string;
  readonly items?: Shape;
  /** A map with fixed keys. */
  readonly keys?: Keys;
  readonly unknownKey?: (key: string) => string;
  /** A map whose keys are the author's own. */
  readonly values?: Shape;
  /** An old spelling, and what to write instead. */
  readonly advice?: string;
  /** A Dagu feature that Reprise lacks. */
  readonly unsupported?: string;
  /** More for editors, about rules that are checked somewhere else. */
  readonly schema?: JsonObject;
}

export type Keys = Readonly<Record<string, Shape>>;

export const SCALAR: readonly Kind[] = ['string', 'number', 'boolean'];
export const IDENTIFIER = /^[A-Za-z][A-Za-z0-9_]*$/;
export const VARIABLE_NAME = /^[A-Za-z_][A-Za-z0-9_]*$/;

export function text(about?: string, more?: Shape): Shape {
  return { kinds: ['string'], about, ...more };
}

export function flag(about?: string): Shape {
  return { kinds: ['boolean'], about };
}

export function count(about?: string, more?: Shape): Shape {
  return { kinds: ['integer'], minimum: 0, about, ...more };
}

export function map(about: string | undefined, keys: Keys, more?: Shape): Shape {
  return { kinds: ['object'], about, keys, ...more };
}

export function textList(about?: string): Shape {
  return { kinds: ['array'], items: { kinds: SCALAR }, about };
}

export function textOrList(about?: string): Shape {
  return { kinds: ['string', 'array'], items: { kinds: SCALAR }, about };
}

/** An input that must be there and not blank. */
export function requiredText(name: string, about: string): Shape {
  const invalid = `${name} must be a non-empty string`;
  return text(about, { missing: `${name} is required`, wrongKind: invalid, empty: invalid });
}

export function unsupportedKeys(...features: string[]): Keys {
  return Object.fromEntries(features.map((feature) => [feature, { unsupported: feature }]));
}
