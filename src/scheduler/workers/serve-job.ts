import { setTimeout as sleep } from 'node:timers/promises';
import type { Engine } from '../../engine/engine.ts';
import { fleet, sharedLimit } from '../../engine/placement/fleet.ts';
import { takeFromQueue } from '../../engine/requests/resume.ts';
import { routeOf, suits } from '../../run/placement.ts';
import { NO_QUEUE } from '../../store/dispatches.ts';
import { messageOf } from '../../values/failure.ts';
import { say } from '../duty.ts';
import type { Delivery } from './broker.ts';

const SOON_MS = 500;
/** A run that this worker cannot give what it needs, such as a secret. Another may. */
const HELD_MS = 5000;

/** `done`: the run needs this job no more. `again`: look at the store anew. A number: the job goes back for so long. */
type Verdict = 'done' | 'again' | number;

/**
 * Holds a job for as long as this worker drives its run. A job is finished only when the store no longer names it, so
 * no fault on the way can lose a run. `active` has the keys of the runs that this worker is seeing to.
 */
export async function serveJob(
  engine: Engine,
  delivery: Delivery,
  active: Set<string>,
  leaving: AbortSignal,
): Promise<void> {
  if (active.has(delivery.key)) return delivery.putBack(SOON_MS);
  active.add(delivery.key);
  let verdict: Verdict = 'again';
  while (verdict === 'again' && !leaving.aborted) {
    verdict = await attend(engine, delivery).catch(async (error): Promise<Verdict> => {
      if (!leaving.aborted) say(engine, 'error', messageOf(error));
      await sleep(HELD_MS / 2, undefined, { signal: leaving }).catch(() => {});
      // While the run may be this worker's still, no other would take it.
      const row = await engine.store.run(delivery.key).catch(() => undefined);
      return row && !(row.status === 'running' && row.owner === engine.id) ? SOON_MS : 'again';
    });
  }
  active.delete(delivery.key);
  await (verdict === 'done' ? delivery.finish() : delivery.putBack(verdict === 'again' ? 0 : verdict));
}

async function attend(engine: Engine, { key, job }: Delivery): Promise<Verdict> {
  const { store, site, id } = engine;
  const dispatch = await store.dispatches.get(key);
  const row = dispatch?.job === job ? await store.run(key) : undefined;
  if (!dispatch || !row || !site) return 'done';
  const isFree = row.status === 'queued' || (row.status === 'running' && (row.isOrphaned || row.owner === id));
  if (!isFree) return SOON_MS;
  if (!suits(site, row.placement)) {
    // It has come to have files since the job was made.
    await store.dispatches.reroute(dispatch, routeOf(row.placement ?? {}));
    return 'done';
  }
  const needsSlot = row.status === 'queued' && dispatch.queue !== NO_QUEUE;
  const slot = needsSlot
    ? { name: row.queue, limit: sharedLimit(engine, await fleet(engine), row.queue), ignoredOwners: [] }
    : undefined;
  const taken = await takeFromQueue(engine, row, slot);
  if (typeof taken === 'object') return taken.rested.then(() => 'again');
  if (row.status === 'running' && row.owner === id) return sleep(SOON_MS, 'again');
  return taken === 'held' ? HELD_MS : SOON_MS;
}
