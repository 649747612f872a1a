import type { Json } from './json.ts';

/** Names come from users, so they key maps: a plain object would answer to `constructor`. */
export type Variables = ReadonlyMap<string, string>;

/** What a finished step offers to the steps after it. */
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
  /** Keyed by the path after `context.`, such as `run.id`. */
  readonly context: Variables;
  /** An upstream step, by id. */
  readonly step?: (id: string) => StepValues | undefined;
  /** Handlers read `${id.stdout}` and its kin, but never `${steps...}`. */
  readonly hidesNamedOutputs?: boolean;
  readonly item?: LoopItem;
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
