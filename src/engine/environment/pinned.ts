import type { Json } from '../../values/json.ts';
import { findBareVariables, findReferences } from '../../values/references.ts';
import type { Variables } from '../../values/scope.ts';
import { type SecretMark, sealJson, unsealJson } from '../../values/secrets.ts';
import { allSteps } from '../../workflow/all-steps.ts';
import type { Condition } from '../../workflow/step.ts';
import type { Workflow } from '../../workflow/workflow.ts';
import type { Definition } from '../definition/definition.ts';

type Entries<Value> = readonly (readonly [name: string, value: Value])[];

/**
 * What a run took from the process that first ran it, so that it does not matter whose shell resumes it. It may hold
 * tokens that nobody declared, so it is kept apart from the journal and never shown.
 */
export interface Pinned {
  readonly inherited: Entries<string>;
  /** The other host variables that the definition reads; `null` for one that was not set. */
  readonly host: Entries<string | null>;
  /** The root `env`, resolved. */
  readonly env: Entries<string>;
  readonly cwd: string;
  readonly defaultShell: string;
}

export function pinnedText(pinned: Pinned, secrets: Variables): string {
  return JSON.stringify(Object.entries(pinned).map(([field, value]) => [field, sealJson(value, secrets)]));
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

function lateTexts(workflow: Workflow, isRoot: boolean): string[] {
  const evals = (conditions: readonly (Condition | undefined)[]): string[] =>
    conditions.flatMap((condition) => (condition?.kind === 'eval' ? condition.text : []));
  const atStart = [
    ...workflow.env.map(({ value }) => value),
    ...workflow.params.declared.map((param) => param.eval ?? ''),
  ];
  return [
    ...(isRoot ? [] : atStart),
    ...workflow.dotenv,
    ...evals(workflow.preconditions),
    ...allSteps(workflow).flatMap(({ body, preconditions, repeat }) => [
      ...(body.kind === 'exec' ? [body.command, ...body.args] : []),
      ...evals([...preconditions, repeat?.condition]),
    ]),
  ];
}

/** The variables that a secret is read from, directly or through `env`. Those are read again, never kept. */
function secretSources(workflow: Workflow): string[] {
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
