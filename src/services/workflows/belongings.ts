import { isOfScope, scopeOf } from '../../notify/rules.ts';
import { isFinished, runStatuses } from '../../run/status.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import type { WorkflowEntry } from '../../runtime/definition/entry.ts';
import { deleteRules } from '../notifications/edit-rules.ts';
import { readSetup, storedSetup } from '../notifications/read-setup.ts';
import { scheduleRow } from '../schedules/suspension.ts';

/** What is kept under a workflow's file name, and the runs that have its workflow's name. */
export interface Belongings {
  readonly hasWebhook: boolean;
  readonly hasRules: boolean;
  /** Rules in `config.yaml`, which do not follow a rename. */
  readonly hasConfigRules: boolean;
  readonly hasRuns: boolean;
  readonly unfinishedRuns: number;
}

export async function readBelongings(engine: Engine, { fileName, name }: WorkflowEntry): Promise<Belongings> {
  const { store } = engine;
  const rules = (await readSetup(engine)).rules.filter((set) => isOfScope(set, scopeOf({ workflow: fileName })));
  const statuses = runStatuses.filter((status) => !isFinished(status));
  return {
    hasWebhook: (await store.webhooks.get(fileName)) !== undefined,
    hasRules: rules.some(({ source }) => source === 'api'),
    hasConfigRules: rules.some(({ source }) => source === 'config'),
    hasRuns: (await store.listRuns({ name, limit: 1 })).length > 0,
    unfinishedRuns: (await store.listRuns({ name, statuses })).length,
  };
}

/** A workflow's schedule, webhook and notification rules follow its file to a new name. */
export async function moveBelongings(
  engine: Engine,
  from: string,
  to: string,
  moveFile: () => Promise<void>,
): Promise<void> {
  const { schedules, webhooks } = engine.store;
  // A file that was deleted outside Reprise may have left data under the new name.
  await dropBelongings(engine, to);
  // Before the file moves, so that a scheduler never sees it without its suspension or the slots that have run.
  const { version } = await scheduleRow(engine, from);
  await schedules.copy(from, to);
  const stored = storedSetup(engine);
  const rules = (await stored.read()).rules.find(({ scope }) => scope === scopeOf({ workflow: from }));
  if (rules) await stored.putRules({ ...rules, scope: scopeOf({ workflow: to }) });
  try {
    await moveFile();
  } catch (error) {
    await dropBelongings(engine, to);
    throw error;
  }
  if ((await schedules.get(from)).version !== version) await schedules.copy(from, to);
  await webhooks.rename(from, to);
  await dropBelongings(engine, from);
}

/** Deletes the webhook, rules and schedule state, so that a later workflow with the same name does not inherit them. */
export async function dropBelongings(engine: Engine, workflow: string): Promise<void> {
  await engine.store.webhooks.delete(workflow);
  await deleteRules(engine, scopeOf({ workflow }));
  await engine.store.schedules.reset(workflow);
}
