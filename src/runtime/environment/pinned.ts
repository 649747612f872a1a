import type { Json } from '../../values/json.ts';
import { findBareVariables, findReferences } from '../../values/references.ts';
import type { Variables } from '../../values/scope.ts';
import { type SecretMark, sealJson, unsealJson } from '../../values/secrets.ts';
import { allSteps } from '../../workflow/all-steps.ts';
import type { Condition } from '../../workflow/step.ts';
import type { Workflow } from '../../workflow/workflow.ts';
import type { Definition } from '../definition/definition.ts';
import type { Journal } from '../journal/journal.ts';
import type { DotenvDigest, PinnedDotenv } from './pinned-dotenv.ts';

type Entries<Value> = readonly (readonly [name: string, value: Value])[];

/**
 * What a run took from the process that first ran it, so that it does not matter whose shell resumes it. It may hold
 * tokens that nobody declared, so it is kept apart from the journal and never shown.
 */
export interface Pinned {
  readonly inherited: Entries<string>;
  /** What coding agents inherit besides. A run that 0.1.0 began has none. */
  readonly agentInherited?: Entries<string>;
  /** The other host variables that the definition reads; `null` for one that was not set. */
  readonly host: Entries<string | null>;
  /** The root `env`, resolved. */
  readonly env: Entries<string>;
  /** The same for coding agents, where a parent's `.env` makes it differ. */
  readonly agentEnv?: Entries<string>;
  /** The `OTEL_*` variables, if any, but for the headers, which hold credentials. */
  readonly otel?: Entries<string>;
  readonly cwd: string;
  readonly defaultShell: string;
  /** A run that 0.1.0 began has none, and reads its files when it next goes on. */
  readonly dotenv?: PinnedDotenv;
}

/** The dotenv values are not sealed: they leave their secrets out, and are needed to read those. */
export function pinnedText(pinned: Pinned, secrets: Variables): string {
  const fields = Object.entries(pinned).filter(([, value]) => value !== undefined);
  return JSON.stringify(
    fields.map(([field, value]) => [field, field === 'dotenv' ? { value, marks: [] } : sealJson(value, secrets)]),
  );
}

export function parsePinned(text: string, secrets: Variables): Pinned {
  const fields: [string, { value: Json; marks: SecretMark[] }][] = JSON.parse(text);
  return Object.fromEntries(
    fields.map(([field, { value, marks }]) => [field, unsealJson(value, marks, secrets)]),
  ) as unknown as Pinned;
}

/** The host variables that a field may read later, when another process may be running it. */
export function hostReads(definition: Definition, root: Workflow, host: Variables): Pinned['host'] {
  const workflows = definition.workflows();
  const secretNames = new Set(workflows.flatMap(secretSources));
  const names = workflows.flatMap((workflow) => lateTexts(workflow, workflow === root)).flatMap(variablesIn);
  return [...new Set(names)].filter((name) => !secretNames.has(name)).map((name) => [name, host.get(name) ?? null]);
}

/** The texts that are resolved when a run of the workflow starts. */
export function startTexts({ env, params }: Workflow): string[] {
  return [...env.map(({ value }) => value), ...params.declared.map((param) => param.eval ?? '')];
}

function lateTexts(workflow: Workflow, isRoot: boolean): string[] {
  const evals = (conditions: readonly (Condition | undefined)[]): string[] =>
    conditions.flatMap((condition) => (condition?.kind === 'eval' ? condition.text : []));
  return [
    ...(isRoot ? [] : startTexts(workflow)),
    ...workflow.dotenv,
    ...evals(workflow.preconditions),
    ...(workflow.containers?.root?.volumes ?? []),
    ...allSteps(workflow).flatMap(({ body, preconditions, repeat, container }) => [
      ...(typeof container === 'object' ? container.volumes : []),
      ...(body.kind === 'exec' ? [body.command, ...body.args] : []),
      ...evals([...preconditions, repeat?.condition]),
    ]),
  ];
}

/** The variables that a secret is read from, directly or through `env`. Those are read again, never kept. */
export function secretSources(workflow: Workflow): string[] {
  const names = new Set(workflow.secrets.filter(({ provider }) => provider === 'env').map(({ key }) => key));
  for (const name of names) {
    for (const entry of workflow.env)
      if (entry.name === name) for (const source of variablesIn(entry.value)) names.add(source);
  }
  return [...names];
}

export function variablesIn(text: string): string[] {
  if (!text.includes('$')) return [];
  const scoped = findReferences(text).flatMap(({ path: [root, name] }) => (root === 'env' && name ? name : []));
  return [...findBareVariables(text), ...scoped];
}

export interface ReadPins {
  readonly stored?: string;
  readonly problem?: string;
  /** What another home on this filesystem found in the dotenv files. */
  readonly dotenv?: DotenvDigest;
}

/** Keeps a run's pinned variables outside a store that other machines read. */
export interface PinStore {
  /** `inStore` is what `write` returned, or all the pins of a run that began on SQLite. */
  read(journal: Journal, inStore?: string): ReadPins;
  /** Returns what the store is to keep. */
  write(journal: Journal, text: string): string;
  drop(journal: Journal): void;
}
