import { routeOf, suits } from '../../run/placement.ts';
import { restsOnPullRequest } from '../../run/views/summary.ts';
import { logMessage } from '../../runtime/context/background-task.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import { pollIfWatched, takeFromQueue } from '../../runtime/execution/take-queued.ts';
import { NO_QUEUE } from '../../store/dispatches.ts';
import type { RunRow } from '../../store/store.ts';
import { messageOf } from '../../values/failure.ts';
import { fleet, sharedLimit } from '../placement/fleet.ts';
import type { HeldJob } from './broker.ts';

const SOON_MS = 500;
/** The delay for a run that needs something this worker lacks, such as a secret. Another worker may have it. */
const RUN_HELD_MS = 5000;

/** `done`: the job is no longer needed. `again`: read the store again. A number: put the job back for that many ms. */
type JobOutcome = 'done' | 'again' | number;

/**
 * Holds a job for as long as this worker drives its run. A job is finished only when the store no longer names it, so
 * no fault on the way can lose a run. `active` has the keys of the runs that this worker is serving.
 */
export async function serveJob(
  engine: Engine,
  held: HeldJob,
  active: Set<string>,
  leaving: AbortSignal,
): Promise<void> {
  if (active.has(held.key)) return held.putBack(SOON_MS);
  active.add(held.key);
  let outcome: JobOutcome = 'again';
  while (outcome === 'again' && !leaving.aborted) {
    outcome = await tryToDrive(engine, held).catch(async (error): Promise<JobOutcome> => {
      if (!leaving.aborted) logMessage(engine, 'error', messageOf(error));
      await engine.clock.sleep(RUN_HELD_MS / 2, leaving);
      // Keep the job while this worker may still own the run, since no other worker would take it.
      const row = await engine.store.run(held.key).catch(() => undefined);
      return row && !isOwn(engine, row) ? SOON_MS : 'again';
    });
  }
  active.delete(held.key);
  await (outcome === 'done' ? held.finish() : held.putBack(outcome === 'again' ? 0 : outcome));
}

function isOwn({ id }: Engine, { status, isParked, owner }: RunRow): boolean {
  return status === 'running' && !isParked && owner === id;
}

async function tryToDrive(engine: Engine, { key, job }: HeldJob): Promise<JobOutcome> {
  const { store, id } = engine;
  const { site } = engine.cluster ?? {};
  const dispatch = await store.dispatches.get(key);
  const row = dispatch && (await store.run(key));
  // No other worker may take a run that this one owns, so this one sees to it even if the job has been replaced.
  if (!dispatch || !row || !site || (dispatch.job !== job && !isOwn(engine, row))) return 'done';
  const isQueued = row.status === 'queued' || row.resumesAt !== undefined;
  const isFree = isQueued || (row.status === 'running' && (row.isOrphaned || row.isParked || row.owner === id));
  if (!isFree) return SOON_MS;
  if (!suits(site, row.placement)) {
    // The run has been bound to another filesystem since the job was made.
    await store.dispatches.reroute(dispatch, routeOf(row.placement ?? {}));
    return 'done';
  }
  if (restsOnPullRequest(row)) return pollIfWatched(engine, row).then(() => SOON_MS);
  const needsSlot = isQueued && dispatch.queue !== NO_QUEUE;
  const slot = needsSlot
    ? { name: row.queueKey, limit: sharedLimit(engine, await fleet(engine), row.queueKey), ignoredOwners: [] }
    : undefined;
  const taken = await takeFromQueue(engine, row, slot);
  if (typeof taken === 'object') return taken.rested.then(() => 'again');
  if (isOwn(engine, row)) return engine.clock.sleep(SOON_MS).then(() => 'again');
  return taken === 'held' ? RUN_HELD_MS : SOON_MS;
}
