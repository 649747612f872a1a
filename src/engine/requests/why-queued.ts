import type { RunRow } from '../../store/store.ts';
import type { Engine } from '../engine.ts';
import { isInterrupted } from './find-run.ts';
import { isSchedulerUp, queueLimit } from './resume.ts';

/** Something that keeps a queued run from starting. The reasons are Dagu's. */
export interface Hold {
  readonly reason: 'QueueConcurrencyLimitReached' | 'DispatchUnavailable' | 'DispatchAdmissionPending';
  readonly message: string;
}

const NAMED_RUNS = 5;

/**
 * Gives a function that says what holds a run now, if anything. This is worked out on reading,
 * so it is never stale. The store is asked only if one of `rows` is queued.
 */
export async function whyQueued(engine: Engine, rows: readonly RunRow[]): Promise<(row: RunRow) => Hold[]> {
  if (!rows.some(({ status }) => status === 'queued')) return recordedHolds;
  const isServed = await isSchedulerUp(engine);
  const running = await engine.store.listRuns({ statuses: ['running'] });
  // With no scheduler nobody adopts a dead run, and it holds no slot.
  const holders = running.filter((row) => isServed || !isInterrupted(row));
  return (row) => {
    const { status, queue, startedAt } = row;
    const holds = recordedHolds(row);
    if (status !== 'queued') return holds;
    const limit = queueLimit(engine, queue);
    const rivals = holders.filter((holder) => holder.queue === queue);
    if (rivals.length >= limit) {
      const more = rivals.length > NAMED_RUNS ? [`and ${rivals.length - NAMED_RUNS} more`] : [];
      const names = [...rivals.slice(0, NAMED_RUNS).map(({ name, id }) => `${name}:${id}`), ...more].join(', ');
      const message = `queue "${queue}" is at its limit of ${limit}, taken by ${names}`;
      holds.push({ reason: 'QueueConcurrencyLimitReached', message });
    }
    // A run that resumes has a process of its own that waits for a slot.
    if (!isServed && (startedAt === undefined || holds.length === 0)) {
      const message = 'no scheduler is running; start one with `reprise scheduler` or `reprise start-all`';
      holds.push({ reason: 'DispatchUnavailable', message });
    }
    const pending: Hold = { reason: 'DispatchAdmissionPending', message: `it waits its turn in queue "${queue}"` };
    return holds.length > 0 ? holds : [pending];
  };
}

/** What kept a process from taking the run, from its queue or from an owner that had died. */
function recordedHolds({ held }: RunRow): Hold[] {
  return held ? [{ reason: 'DispatchUnavailable', message: held }] : [];
}
