import { Failure } from '../../values/failure.ts';
import { isObject, type Json, type JsonObject } from '../../values/json.ts';
import type { PathSegment, Position, Problem, SourceLocation } from '../problem.ts';
import { runInstead } from '../run-instead.ts';
import type { LoadReport } from './report.ts';
import { hintForKey } from './suggest.ts';
import { spellingAt } from './tags.ts';
import type { YamlText } from './yaml-text.ts';

interface Origin {
  readonly yaml: YamlText;
  readonly report: LoadReport;
  /** Appended to each message, for a generated value whose problems are reported where it was called. */
  readonly note?: string;
}

/** A value in a workflow file with its source location, which survives defaults, base configs and templates. */
export class Field implements SourceLocation {
  private constructor(
    /** Undefined where nothing is written. */
    readonly value: Json | undefined,
    private readonly origin: Origin,
    private readonly parent: Field | undefined,
    private readonly segment: PathSegment,
    private readonly spelling?: string,
    /** The original fields, for a map or list that was assembled from several sources. */
    private readonly parts?: ReadonlyMap<PathSegment, Field>,
  ) {}

  static document(value: Json, index: number, origin: Origin): Field {
    return new Field(value, origin, undefined, index);
  }

  get report(): LoadReport {
    return this.origin.report;
  }

  get file(): string {
    return this.origin.yaml.file;
  }

  get path(): string {
    if (!this.parent) return this.segment === 0 ? '' : `document[${this.segment}]`;
    const above = this.parent.path;
    if (typeof this.segment === 'number') return `${above}[${this.segment}]`;
    return above ? `${above}.${this.segment}` : this.segment;
  }

  get position(): Position {
    const route: PathSegment[] = [];
    for (let field: Field | undefined = this; field; field = field.parent) route.unshift(field.segment);
    return this.origin.yaml.positionOf(route);
  }

  /** The text of a scalar, with a number as it was written: `1.10` stays `1.10`. */
  get text(): string {
    return this.spelling ?? String(this.value ?? '');
  }

  /** The value of a map; an empty one for anything else. */
  get object(): JsonObject {
    return isObject(this.value) ? this.value : {};
  }

  at(...segments: PathSegment[]): Field {
    return segments.reduce<Field>((field, segment) => field.part(segment), this);
  }

  /** Whether the key is written at all, even with no value. */
  has(key: string): boolean {
    return isObject(this.value) && Object.hasOwn(this.value, key);
  }

  /** A key with no value counts as absent. */
  get(key: string): Field | undefined {
    return this.has(key) && this.object[key] !== null ? this.part(key) : undefined;
  }

  string(key: string): string | undefined {
    const value = this.object[key];
    return typeof value === 'string' ? value : undefined;
  }

  /** Blank text counts as absent. */
  trimmed(key: string): string | undefined {
    return this.string(key)?.trim() || undefined;
  }

  number(key: string): number | undefined {
    const value = this.object[key];
    return typeof value === 'number' ? value : undefined;
  }

  flag(key: string): boolean {
    return this.object[key] === true;
  }

  entries(): [string, Field][] {
    return Object.keys(this.object).map((key) => [key, this.part(key)]);
  }

  /** The items of a list. Any other value is a list of one, and no value is a list of none. */
  items(): Field[] {
    if (Array.isArray(this.value)) return this.value.map((_, index) => this.part(index));
    return this.value === undefined || this.value === null ? [] : [this];
  }

  texts(): string[] {
    return this.items().map((item) => item.text);
  }

  /** A field with this one's location and another value. */
  withValue(value: Json, note = this.origin.note): Field {
    return new Field(value, { ...this.origin, note }, this.parent, this.segment);
  }

  /** A map at this location, whose values keep their own locations. If a key repeats, the later entry wins. */
  mapOf(entries: Iterable<readonly [string, Field]>): Field {
    const parts = new Map(entries);
    const value = Object.fromEntries(Array.from(parts, ([key, part]) => [key, part.value ?? null]));
    return new Field(value, this.origin, this.parent, this.segment, undefined, parts);
  }

  /** A list at this location, whose items keep their own locations. */
  listOf(items: readonly Field[]): Field {
    const value = items.map((item) => item.value ?? null);
    return new Field(value, this.origin, this.parent, this.segment, undefined, new Map(items.entries()));
  }

  without(...keys: string[]): Field {
    return this.mapOf(this.entries().filter(([key]) => !keys.includes(key)));
  }

  problem(message: string): Problem {
    return { ...this.position, field: this.path, message: message + (this.origin.note ?? '') };
  }

  error(message: string, unsupported?: string): undefined {
    this.report.add({ ...this.problem(message), ...(unsupported && { unsupported }) });
  }

  unknownKey(key: string, known: readonly string[], message = `has invalid keys: ${key}`): void {
    this.part(key).unreadable(message + hintForKey(key, known));
  }

  unsupported(feature: string, message = `${feature} is unsupported in Reprise`): void {
    this.unreadable(message + runInstead(feature), feature);
  }

  warn(message: string, kind?: 'old-spelling'): void {
    this.report.warnings.push({ field: this, message, kind });
  }

  /** An error that holds for a stored definition too, because the loader cannot tell what was meant. */
  unreadable(message: string, unsupported?: string): void {
    this.report.addUnreadable({ ...this.problem(message), ...(unsupported && { unsupported }) });
  }

  /**
   * Runs `action`. If it throws a `Failure`, reports that at this field and returns `undefined`. Pass `'error'` for an
   * action that only checks, and makes no value.
   */
  tryOrReport<T>(action: () => T, recordAs: 'unreadable' | 'error' = 'unreadable'): T | undefined {
    try {
      return action();
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      this[recordAs](error.message);
      return undefined;
    }
  }

  passes(check: () => void): boolean {
    const before = this.report.failures;
    check();
    return this.report.failures === before;
  }

  private part(segment: PathSegment): Field {
    const known = this.parts?.get(segment);
    if (known) return known;
    const { value } = this;
    if (typeof value !== 'object' || value === null || !Object.hasOwn(value, segment)) {
      return new Field(undefined, this.origin, this, segment);
    }
    const part = (value as Record<PathSegment, Json>)[segment];
    return new Field(
      part,
      this.origin,
      this,
      segment,
      typeof part === 'number' ? spellingAt(value, segment) : undefined,
    );
  }
}

/** The value, with each number that would not print as it was written turned into its text. */
export function asWritten(field: Field): Json {
  const { value = null } = field;
  if (typeof value === 'number') return String(value) === field.text ? value : field.text;
  if (Array.isArray(value)) return field.items().map(asWritten);
  return isObject(value) ? Object.fromEntries(field.entries().map(([key, part]) => [key, asWritten(part)])) : value;
}

export function isScalar({ value }: Field): boolean {
  return value !== undefined && typeof value !== 'object';
}
