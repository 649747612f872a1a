import type { Actor } from '../../run/events.ts';
import type { RunStatus } from '../../run/status.ts';
import { headlineOf } from '../../run/title.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import { enqueueRun, pinVariables } from '../../runtime/create/enqueue.ts';
import type { RunRequest } from '../../runtime/create/new-run.ts';
import type { Host } from '../../runtime/host/host.ts';
import { isInterrupted } from '../../runtime/journal/find-run.ts';
import { ItemTaken } from '../../store/items.ts';
import type { RunRow } from '../../store/store.ts';
import { Refusal } from '../../values/failure.ts';
import { currentBranch } from '../../workspace/git/users-checkout.ts';
import { ensureCarriedOn } from '../runs/resume.ts';
import { fileItems, type Item, issueItems } from './items.ts';
import type { DoPlan } from './plan.ts';
import { doRequest, runIdFor } from './request.ts';

const DEFAULT_PARALLEL = 3;

export interface Backlog {
  /** Patterns of files. */
  readonly each?: readonly string[];
  readonly issues?: readonly number[];
  /** What to do with each file, or to add to each issue. */
  readonly task?: string;
}

/** The run that an item has. */
export interface ItemRun {
  readonly item: string;
  readonly name: string;
  readonly dagRunId: string;
  readonly title?: string;
  readonly statusLabel: RunStatus;
  /** The run is an earlier one, and nothing was started. */
  readonly alreadyExists: boolean;
}

/** Reads every item, so that a bad one is refused before any has started. */
export async function readBacklog(host: Host, { root, cwd }: DoPlan, backlog: Backlog): Promise<Item[]> {
  const { each = [], issues = [], task = '' } = backlog;
  if (each.length + issues.length === 0) throw new Refusal('invalid', 'name some files or issues');
  const place = { host, root, cwd };
  return [...(await fileItems(place, each, task.trim())), ...(await issueItems(place, issues, task))];
}

export function itemRequest(plan: DoPlan, { key, task, title }: Item, actor: Actor, id?: string): RunRequest {
  return { ...doRequest(plan, { task, actor, id: id ?? runIdFor(headlineOf(task) ?? '') }), item: key, title };
}

/** Queues a run for each item that is free, and starts as many as `parallel` allows. */
export async function queueBacklog(
  engine: Engine,
  plan: DoPlan,
  items: readonly Item[],
  { actor, parallel }: { readonly actor: Actor; readonly parallel?: number },
): Promise<ItemRun[]> {
  const { queue, name, workspace } = plan.loaded.workflow;
  if (parallel !== undefined && (queue || engine.host.settings.queueLimits.has(name)))
    throw new Refusal('invalid', `the queue "${queue ?? name}" sets how many run at once here; leave out parallel`);
  const shared = {
    startsItself: true,
    parallel: parallel ?? DEFAULT_PARALLEL,
    defaultBase: workspace?.repo ? undefined : await currentBranch(plan.root),
  };
  const runs: ItemRun[] = [];
  try {
    for (const item of items)
      runs.push(await queueItem(engine, { ...itemRequest(plan, item, actor), ...shared }, item));
  } finally {
    await engine.startNext?.();
  }
  return runs;
}

async function queueItem(engine: Engine, request: RunRequest, { label, isNamed }: Item): Promise<ItemRun> {
  const enqueue = (isOncePerItem: boolean): Promise<RunRow | ItemTaken> =>
    enqueueRun(engine, { ...request, isOncePerItem }, (run) => pinVariables(engine, run)).catch(ItemTaken.orThrow);
  // A pattern starts again what failed, but not what a person stopped or rejected.
  const first = await enqueue(!isNamed);
  const made = first instanceof ItemTaken && first.holder.status === 'failed' ? await enqueue(false) : first;
  const alreadyExists = made instanceof ItemTaken;
  const { name, id, status } = alreadyExists ? made.holder : made;
  const row = alreadyExists ? await engine.store.findRun(name, id) : made;
  // So that the same command takes a backlog up again after the machine has restarted.
  if (row && alreadyExists && (isInterrupted(row) || row.resumesAt !== undefined))
    await ensureCarriedOn(engine, row.key);
  return { item: label, name, dagRunId: id, title: row?.title, statusLabel: status, alreadyExists };
}
