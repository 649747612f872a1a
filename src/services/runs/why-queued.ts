import { fleet, sharedLimit } from '../../cluster/placement/fleet.ts';
import { missingMachine, type QueueBlocker } from '../../cluster/placement/why-elsewhere.ts';
import type { RunRef } from '../../run/events.ts';
import { isFinished } from '../../run/status.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import { isInterrupted } from '../../runtime/journal/find-run.ts';
import type { RunRow } from '../../store/store.ts';
import { listFirst } from '../../values/text.ts';
import { runLabel } from '../../workflow/full-name.ts';
import { holdsSlot, isForThisHome, isSchedulerUp } from './resume.ts';

const NAMED_RUNS = 5;

/**
 * Returns a function that lists why a run is not running. The reasons are computed on each read, so they are never
 * stale. The store is queried only if one of `rows` is queued or has lost its machine.
 */
export async function whyQueued(engine: Engine, rows: readonly RunRow[]): Promise<(row: RunRow) => QueueBlocker[]> {
  if (!rows.some((row) => row.status === 'queued' || (row.placement && (isInterrupted(row) || row.isParked))))
    return recordedHolds;
  const isServed = await isSchedulerUp(engine);
  const members = await fleet(engine);
  const running = await engine.store.listRuns({ statuses: ['running'] });
  const holders = running.filter((row) => isServed || row.placement?.selector || holdsSlot(row));
  const earlier = new Map<string, QueueBlocker>();
  for (const { key, after, status, isBlocked } of rows)
    if (after && isBlocked && status === 'queued') earlier.set(key, waitFor(after, await engine.store.run(after.key)));
  return (row) => {
    const wait = earlier.get(row.key);
    if (wait) return [wait];
    const { status, queue, queueKey, startedAt } = row;
    const holds = recordedHolds(row);
    const isElsewhere = !isForThisHome(engine, row);
    const missing =
      isElsewhere && (status === 'queued' || isInterrupted(row) || row.isParked) && missingMachine(members, row);
    if (missing) holds.push(missing);
    if (status !== 'queued' || row.resumesAt !== undefined) return holds;
    const limit = sharedLimit(engine, members, queueKey);
    const rivals = holders.filter((holder) => holder.queueKey === queueKey);
    if (rivals.length >= limit && !row.skipsLimit) {
      const names = listFirst(rivals.map(runLabel), NAMED_RUNS);
      const message = `queue "${queue}" is at its limit of ${limit}, taken by ${names}`;
      holds.push({ reason: 'QueueConcurrencyLimitReached', message });
    }
    // A resumed run, or one that starts itself, gets a background process once its queue has room.
    if (!isServed && !isElsewhere && ((startedAt === undefined && !row.startsItself) || holds.length === 0)) {
      const message = 'no scheduler is running; start one with `reprise scheduler` or `reprise start-all`';
      holds.push({ reason: 'DispatchUnavailable', message });
    }
    const message = row.placement?.selector ? 'it waits for a free worker' : `it waits its turn in queue "${queue}"`;
    return holds.length > 0 ? holds : [{ reason: 'DispatchAdmissionPending', message }];
  };
}

function waitFor({ name, id }: RunRef, earlier: RunRow | undefined): QueueBlocker {
  const run = runLabel({ name, id });
  if (!earlier)
    return { reason: 'EarlierRunFailed', message: `it comes after ${run}, which has been deleted; stop this run` };
  if (!isFinished(earlier.status)) return { reason: 'AwaitsEarlierRun', message: `it waits for ${run} to succeed` };
  const end = { aborted: 'was stopped', rejected: 'was rejected' }[earlier.status as string] ?? 'has failed';
  return {
    reason: 'EarlierRunFailed',
    message: `it comes after ${run}, which ${end}; retry that run, or stop this one`,
  };
}

/** What kept a process from taking the run, from its queue or from an owner that had died. */
function recordedHolds({ held }: RunRow): QueueBlocker[] {
  return held ? [{ reason: 'DispatchUnavailable', message: held }] : [];
}
