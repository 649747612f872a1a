import type { RunState } from '../../run/state.ts';
import type { RetentionQuery } from '../../store/run-times.ts';
import { DAY } from '../../workflow/schedule/wall-clock.ts';
import type { Engine } from '../context/engine.ts';
import { removeRun } from './remove.ts';

const BATCH = 100;
/** The newest runs are never removed for their age, so that a wrong clock cannot empty a history. */
const NEWEST_KEPT = 10;

/** Removes the history that the workflow of a run which has just finished no longer keeps. */
export async function pruneHistory(engine: Engine, { origin, workflow: { retention } }: RunState): Promise<void> {
  const { store, host } = engine;
  const now = engine.clock.now();
  const run = await store.run(origin.key);
  if (!run) return;
  const { name, project } = run;
  const which: RetentionQuery = {
    name,
    project,
    ...('runs' in retention
      ? { beyondNewest: retention.runs }
      : { beyondNewest: NEWEST_KEPT, finishedBefore: now - retention.days * DAY }),
    pendingSince: now - host.settings.scheduler.retryWindowMs,
  };
  for (;;) {
    const rows = await store.runTimes.outdated(which, BATCH);
    if (rows.length === 0) return;
    // A run that began before an edit must not apply a rule that its author has since loosened.
    const [newest] = await store.listRuns({ name, project, limit: 1 });
    if (newest?.definition !== origin.definition) return;
    let removed = 0;
    for (const row of rows) removed += Number(await removeRun(engine, row));
    if (removed < BATCH) return;
  }
}
