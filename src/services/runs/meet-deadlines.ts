import { endedOutages, isResting } from '../../run/agent-waits.ts';
import { passedDeadlines } from '../../run/deadlines.ts';
import { dueAutoRetry } from '../../run/retry.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import { openLineage, retryOnConflict, stageResume } from '../../runtime/journal/find-run.ts';
import { commitAndLog } from '../../runtime/journal/run-log.ts';
import type { RunRow } from '../../store/store.ts';

/** Records a run's due reminders, expiries, resets and automatic retry, and queues the run if it can then go on. */
export function meetDeadlines(engine: Engine, { key }: Pick<RunRow, 'key'>): Promise<void> {
  return retryOnConflict(async () => {
    const lineage = await openLineage(engine, key);
    const [journal] = lineage;
    const now = engine.clock.now();
    const passed = passedDeadlines(journal.state, now);
    const retry = dueAutoRetry(journal.state, now, engine.host.settings.scheduler.retryWindowMs);
    for (const fact of [...passed, ...retry]) journal.stage(fact, now);
    const resumed = isResting(journal.state) && lineage.length === 1 ? endedOutages(journal.state, now) : [];
    for (const fact of resumed) journal.stage(fact, now);
    if (resumed.length > 0 || passed.some(({ type }) => type === 'round.expired')) stageResume(lineage, true);
    await commitAndLog(...lineage);
  });
}
