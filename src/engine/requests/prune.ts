import type { RunState } from '../../run/state.ts';
import type { Outdated } from '../../store/run-times.ts';
import { DAY } from '../../workflow/schedule/wall-clock.ts';
import type { Engine } from '../engine.ts';
import { removeRun } from './remove.ts';

const BATCH = 100;

/** Removes the history that the workflow of a run which has just finished no longer keeps. */
export async function pruneHistory(engine: Engine, { origin, workflow: { retention } }: RunState): Promise<void> {
  const { store, host } = engine;
  const now = Date.now();
  const which: Outdated = {
    name: origin.name,
    rule: 'runs' in retention ? { beyondNewest: retention.runs } : { finishedBefore: now - retention.days * DAY },
    pendingSince: now - host.settings.scheduler.retryWindowMs,
  };
  for (;;) {
    const rows = await store.runTimes.outdated(which, BATCH);
    if (rows.length === 0) return;
    // A run that began before an edit must not apply a rule that its author has since loosened.
    const [newest] = await store.listRuns({ name: origin.name, limit: 1 });
    if (newest?.definition !== origin.definition) return;
    let removed = 0;
    for (const row of rows) removed += Number(await removeRun(engine, row));
    if (removed < BATCH) return;
  }
}
