import { followRun } from '../../cluster/placement/follow.ts';
import { restsOnPullRequest } from '../../run/views/summary.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import { takeFromQueue } from '../../runtime/execution/take-queued.ts';
import { isInterrupted } from '../../runtime/journal/find-run.ts';
import type { RunRow } from '../../store/store.ts';
import { isForThisHome } from './resume.ts';
import { untilResumeTime } from './resume-at.ts';

/**
 * Stays with a run that waits for a usage limit, until it has finished or waits for a person or a pull request. This process drives it
 * again when its time comes, whatever its queue's limit, and follows it if another was first.
 */
export async function stayWith(engine: Engine, key: string, onWait: (row: RunRow) => void): Promise<void> {
  const needsProcess = (row: RunRow): boolean => row.resumesAt !== undefined || isInterrupted(row);
  for (let row = await engine.store.run(key); row && isUnderWay(row); row = await engine.store.run(key)) {
    if (row.resumesAt !== undefined) onWait(row);
    const isOurs = isForThisHome(engine, row);
    if (!isOurs || !needsProcess(row)) {
      const { seq } = row;
      await followRun(engine, key, { look: async (now) => needsProcess(now) && (isOurs || now.seq !== seq) });
      continue;
    }
    const due = isInterrupted(row) ? row : await untilResumeTime(engine, row);
    const taken = due && (await takeFromQueue(engine, due, undefined));
    if (taken === 'held') return;
    if (typeof taken === 'object') await taken.rested;
  }
}

function isUnderWay(row: RunRow): boolean {
  return (row.status === 'queued' || row.status === 'running') && !restsOnPullRequest(row);
}
