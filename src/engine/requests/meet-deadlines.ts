import { dueAutoRetry } from '../../run/auto-retry.ts';
import { passedDeadlines } from '../../run/deadlines.ts';
import type { RunRow } from '../../store/store.ts';
import type { Engine } from '../engine.ts';
import { commitAndLog } from './enqueue.ts';
import { openLineage, racing } from './find-run.ts';
import { stageResume } from './lineage.ts';

/** Records what the time has brought to a run: reminders, expiries, an automatic retry. It queues the run if need be. */
export function meetDeadlines(engine: Engine, { key }: Pick<RunRow, 'key'>): Promise<void> {
  return racing(async () => {
    const lineage = await openLineage(engine, key);
    const [journal] = lineage;
    const now = Date.now();
    const passed = passedDeadlines(journal.state, now);
    const retry = dueAutoRetry(journal.state, now, engine.host.settings.scheduler.retryWindowMs);
    for (const fact of [...passed, ...retry]) journal.stage(fact, now);
    if (passed.some(({ type }) => type === 'round.expired')) stageResume(lineage, true);
    await commitAndLog(...lineage);
  });
}
