import type { RunRow } from '../../store/store.ts';
import type { Engine } from '../engine.ts';
import { fleet, sharedLimit } from '../placement/fleet.ts';
import { missingMachine } from '../placement/why-elsewhere.ts';
import { isInterrupted } from './find-run.ts';
import { isForThisHome, isSchedulerUp } from './resume.ts';

/** Something that keeps a queued run from starting. The reasons are Dagu's. */
export interface Hold {
  readonly reason:
    | 'QueueConcurrencyLimitReached'
    | 'DispatchUnavailable'
    | 'DispatchAdmissionPending'
    | 'WorkerSelectorNotMatched'
    | 'NoAvailableWorker';
  readonly message: string;
}

const NAMED_RUNS = 5;

/**
 * Gives a function that says what holds a run now, if anything. This is worked out on reading,
 * so it is never stale. The store is asked only if one of `rows` is queued, or has lost its machine.
 */
export async function whyQueued(engine: Engine, rows: readonly RunRow[]): Promise<(row: RunRow) => Hold[]> {
  if (!rows.some((row) => row.status === 'queued' || (row.placement && isInterrupted(row)))) return recordedHolds;
  const isServed = await isSchedulerUp(engine);
  const members = await fleet(engine);
  const running = await engine.store.listRuns({ statuses: ['running'] });
  // With no scheduler nobody adopts a dead run, and it holds no slot.
  const holders = running.filter((row) => isServed || row.placement?.selector || !isInterrupted(row));
  return (row) => {
    const { status, queue, startedAt } = row;
    const holds = recordedHolds(row);
    const isElsewhere = !isForThisHome(engine, row);
    const missing = isElsewhere && (status === 'queued' || isInterrupted(row)) && missingMachine(members, row);
    if (missing) holds.push(missing);
    if (status !== 'queued') return holds;
    const limit = sharedLimit(engine, members, queue);
    const rivals = holders.filter((holder) => holder.queue === queue);
    if (rivals.length >= limit && !row.skipsLimit) {
      const more = rivals.length > NAMED_RUNS ? [`and ${rivals.length - NAMED_RUNS} more`] : [];
      const names = [...rivals.slice(0, NAMED_RUNS).map(({ name, id }) => `${name}:${id}`), ...more].join(', ');
      const message = `queue "${queue}" is at its limit of ${limit}, taken by ${names}`;
      holds.push({ reason: 'QueueConcurrencyLimitReached', message });
    }
    // A run that resumes has a process of its own that waits for a slot.
    if (!isServed && !isElsewhere && (startedAt === undefined || holds.length === 0)) {
      const message = 'no scheduler is running; start one with `reprise scheduler` or `reprise start-all`';
      holds.push({ reason: 'DispatchUnavailable', message });
    }
    const message = row.placement?.selector ? 'it waits for a free worker' : `it waits its turn in queue "${queue}"`;
    return holds.length > 0 ? holds : [{ reason: 'DispatchAdmissionPending', message }];
  };
}

/** What kept a process from taking the run, from its queue or from an owner that had died. */
function recordedHolds({ held }: RunRow): Hold[] {
  return held ? [{ reason: 'DispatchUnavailable', message: held }] : [];
}
