import {
  CORE_SCHEMA,
  defineMappingTag,
  defineSequenceTag,
  floatCoreTag,
  intCoreTag,
  mergeTag,
  NOT_RESOLVED,
  type ScalarTagDefinition,
  type Schema,
} from 'js-yaml';
import type { Json, JsonObject } from '../../values/json.ts';
import type { PathSegment } from '../problem.ts';

/** A number that would print differently from how it was written, such as `1.10` or `007`. */
class SpeltNumber {
  constructor(
    readonly value: number,
    readonly spelling: string,
  ) {}
}

const spellings = new WeakMap<object, Map<PathSegment, string>>();

/** How the number at this place was written, when that is not how it prints. */
export function spellingAt(container: object, segment: PathSegment): string | undefined {
  return spellings.get(container)?.get(segment);
}

export function noteSpelling(container: object, segment: PathSegment, spelling: string | undefined): void {
  if (spelling === undefined) spellings.get(container)?.delete(segment);
  else spellings.set(container, (spellings.get(container) ?? new Map()).set(segment, spelling));
}

export function plainValue(value: unknown): Json {
  return value instanceof SpeltNumber ? value.value : (value as Json);
}

function spellingOf(value: unknown): string | undefined {
  return value instanceof SpeltNumber ? value.spelling : undefined;
}

function keepingSpelling(tag: ScalarTagDefinition<number>): ScalarTagDefinition {
  return {
    ...tag,
    resolve: (source, isExplicit, tagName): unknown => {
      const value = tag.resolve(source, isExplicit, tagName);
      if (value === NOT_RESOLVED) return value;
      // A long id would lose its last digits as a number.
      if (!Number.isSafeInteger(value) && /^[-+]?\d+$/.test(source)) return source;
      return String(value) === source ? value : new SpeltNumber(value, source);
    },
  };
}

function keyText(key: unknown): string {
  return spellingOf(key) ?? String(key);
}

function addPair(map: JsonObject, key: unknown, value: unknown): string {
  if (typeof plainValue(key) === 'object' && key !== null) {
    return 'a key must be text; a value that begins with "{" or "[" needs quotes';
  }
  const name = keyText(key);
  if (Object.hasOwn(map, name)) {
    // A key that overrides a merged one takes the place where it was written, because order matters in `env`.
    delete map[name];
  }
  Object.defineProperty(map, name, { value: plainValue(value), enumerable: true, writable: true, configurable: true });
  noteSpelling(map, name, spellingOf(value));
  return '';
}

let schema: Schema | undefined;

/** YAML 1.2, in which dates and `yes` are text, with merge keys. It builds plain JSON. */
export function workflowYaml(): Schema {
  schema ??= CORE_SCHEMA.withTags(
    mergeTag,
    keepingSpelling(intCoreTag),
    keepingSpelling(floatCoreTag),
    defineMappingTag<JsonObject>('tag:yaml.org,2002:map', {
      create: () => ({}),
      addPair,
      has: (map, key) => Object.hasOwn(map, keyText(key)),
      keys: (map) => Object.keys(map),
      get: (map, key) => {
        const spelling = spellingAt(map, keyText(key));
        const value = map[keyText(key)];
        return spelling === undefined ? value : new SpeltNumber(Number(value), spelling);
      },
      identify: () => false,
    }),
    defineSequenceTag<Json[]>('tag:yaml.org,2002:seq', {
      create: () => [],
      addItem: (list, item, index) => {
        list.push(plainValue(item));
        noteSpelling(list, index, spellingOf(item));
      },
      identify: () => false,
    }),
  );
  return schema;
}
