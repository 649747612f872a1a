import type { Json } from './json.ts';

/** A `Map`, because users choose the names and a plain object would inherit keys such as `constructor`. */
export type Variables = ReadonlyMap<string, string>;

/** What later steps can read from a finished step. */
export interface StepValues {
  readonly stdoutPath?: string;
  readonly stderrPath?: string;
  readonly exitCode?: number;
  /** `${id.output}`: the captured text, or the JSON text built by map-form `output` or `output_schema`. */
  readonly output?: string;
  /** `${steps.id.outputs.name}`: the text that each named output inserts. */
  readonly outputs: Variables;
  /** `${id.outputs}`: JSON text. */
  readonly outputsJson?: string;
}

export interface LoopItem {
  readonly as: string;
  readonly index: number;
  /** Absent while `foreach.key` itself is being resolved. */
  readonly key?: string;
  readonly value: Json;
}

/** A reference, as written, that had no value, and why. */
export type UnresolvedEntry = readonly [reference: string, reason: string];

/** Everything that a reference in one field can read. */
export interface Scope {
  readonly consts: Variables;
  /** Positional params are named `1`, `2`, and so on. */
  readonly params: Variables;
  /** Includes the declared params that have no value. */
  readonly declaredParams: ReadonlySet<string>;
  /** `${params}`. */
  readonly paramsJson?: string;
  /** The run's own variables, which `$X` and `${env.X}` both read. */
  readonly variables: Variables;
  /** Variables from the host, below `variables`. `${env.X}` reads them; `$X` only in the fields that say so. */
  readonly inherited: Variables;
  /** The declared secrets, which no value may take onto a command line. */
  readonly secrets?: Variables;
  /** Keyed by the path after `context.`, such as `run.id`. */
  readonly context: Variables;
  /** An upstream step, by id. */
  readonly step?: (id: string) => StepValues | undefined;
  /** Set for handlers, which can read `${id.stdout}` and the like but not `${steps...}`. */
  readonly hidesNamedOutputs?: boolean;
  readonly item?: LoopItem;
  /** References that were left as text inside variables and params, because they had no value when those were set. */
  readonly unresolved?: readonly UnresolvedEntry[];
  /** Whether the workflow has a step with this id, upstream or not. */
  isStep?(id: string): boolean;
  /** Whether a step of the workflow has `output: NAME`. */
  isOutput?(name: string): boolean;
  isOnHost?(name: string): boolean;
}

const none: Variables = new Map();

export const emptyScope: Scope = {
  consts: none,
  params: none,
  declaredParams: new Set(),
  variables: none,
  inherited: none,
  context: none,
};

export function definedEntries(fields: Readonly<Record<string, string | undefined>>): [string, string][] {
  return Object.entries(fields).filter((entry): entry is [string, string] => entry[1] !== undefined);
}
