import { fleet, sharedLimit } from '../../cluster/placement/fleet.ts';
import { missingMachine, type QueueBlocker } from '../../cluster/placement/why-elsewhere.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import { isInterrupted } from '../../runtime/journal/find-run.ts';
import type { RunRow } from '../../store/store.ts';
import { isForThisHome, isSchedulerUp } from './resume.ts';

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
  // Without a scheduler nothing adopts a run whose process died, so it does not count towards the limit.
  const holders = running.filter((row) => isServed || row.placement?.selector || !isInterrupted(row));
  return (row) => {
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
      const more = rivals.length > NAMED_RUNS ? [`and ${rivals.length - NAMED_RUNS} more`] : [];
      const names = [...rivals.slice(0, NAMED_RUNS).map(({ name, id }) => `${name}:${id}`), ...more].join(', ');
      const message = `queue "${queue}" is at its limit of ${limit}, taken by ${names}`;
      holds.push({ reason: 'QueueConcurrencyLimitReached', message });
    }
    // A resumed run has its own background process, which waits for room in the queue.
    if (!isServed && !isElsewhere && (startedAt === undefined || holds.length === 0)) {
      const message = 'no scheduler is running; start one with `reprise scheduler` or `reprise start-all`';
      holds.push({ reason: 'DispatchUnavailable', message });
    }
    const message = row.placement?.selector ? 'it waits for a free worker' : `it waits its turn in queue "${queue}"`;
    return holds.length > 0 ? holds : [{ reason: 'DispatchAdmissionPending', message }];
  };
}

/** What kept a process from taking the run, from its queue or from an owner that had died. */
function recordedHolds({ held }: RunRow): QueueBlocker[] {
  return held ? [{ reason: 'DispatchUnavailable', message: held }] : [];
}
