import { fleet, sharedLimit } from '../../cluster/placement/fleet.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import { isInterrupted } from '../../runtime/journal/find-run.ts';
import { holdsSlot, isForThisHome, isSchedulerUp } from '../runs/resume.ts';

/** How far into a queue to look, past the runs that only a scheduler starts. */
const LOOK_AHEAD = 200;

/**
 * Does a scheduler's work for the runs that start themselves. Whoever frees a slot or releases a run calls it, so that
 * nothing has to poll. Two callers may pick the same run; the claim lets only one have it.
 */
export async function startNext(engine: Engine): Promise<void> {
  if (await isSchedulerUp(engine)) return;
  const { store } = engine;
  const members = await fleet(engine);
  const running = await store.listRuns({ statuses: ['running'] });
  for (const queue of await store.busyQueues()) {
    const holders = running.filter((row) => row.queueKey === queue && holdsSlot(row));
    const room = Math.max(sharedLimit(engine, members, queue) - holders.length, 0);
    const queued = await store.listQueued(queue, LOOK_AHEAD, engine.cluster && 'local');
    const due = queued.filter((row) => row.startsItself && row.resumesAt === undefined && isForThisHome(engine, row));
    // This process may have the secret that another lacked. If not, a held run must not keep the room from the rest.
    const next = [due.filter(({ held }) => held), due.filter(({ held }) => !held)].flatMap((rows) =>
      rows.slice(0, room),
    );
    const orphans = holders.filter((row) => isInterrupted(row) && !row.held && isForThisHome(engine, row));
    for (const { key } of [...orphans, ...next]) await engine.startCarryOn(key);
  }
}
