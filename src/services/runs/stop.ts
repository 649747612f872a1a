import type { Actor } from '../../run/events.ts';
import { willRetryAutomatically } from '../../run/retry.ts';
import { isFinished } from '../../run/status.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import { openLineage, retryOnConflict, stageResume } from '../../runtime/journal/find-run.ts';
import { commitAndLog } from '../../runtime/journal/run-log.ts';
import { removeRun } from '../../runtime/retention/remove.ts';
import type { RunRow } from '../../store/store.ts';
import { Refusal } from '../../values/failure.ts';
import { runLabel } from '../../workflow/full-name.ts';
import { ensureCarriedOn } from './resume.ts';
import { driveHere } from './start.ts';

export interface StopResult {
  /** False when the run had finished already. */
  readonly wasLive: boolean;
  /** Set when no process had the run, so that this one is running its handlers. */
  readonly rested?: Promise<void>;
}

/** Asks a run to stop, whether it runs, waits, is queued or has failed and awaits an automatic retry. */
export function stopRun(engine: Engine, row: RunRow, actor?: Actor): Promise<StopResult> {
  return retryOnConflict(async (): Promise<StopResult> => {
    const lineage = await openLineage(engine, row.key);
    const [journal] = lineage;
    const { status, startedAt } = journal.state;
    const awaitsRetry = willRetryAutomatically(journal.state);
    if (isFinished(status) && !awaitsRetry) return { wasLive: false };
    journal.stage({ type: 'run.stopped', actor });
    if (awaitsRetry) {
      journal.stage({ type: 'run.ended', status: 'aborted', error: 'the run was stopped before its automatic retry' });
      await commitAndLog(journal);
      return { wasLive: true };
    }
    if (lineage.length > 1) {
      stageResume(lineage, true);
      await commitAndLog(...lineage);
      await ensureCarriedOn(engine, row.rootKey);
      return { wasLive: true };
    }
    const hasProcess = status === 'running' && !journal.wasInterrupted;
    if (!hasProcess && startedAt !== undefined)
      return { wasLive: true, rested: (await driveHere(engine, journal)).rested };
    // A run that never started has nothing to clean up, so no handler runs.
    if (!hasProcess) journal.stage({ type: 'run.ended', status: 'aborted', error: 'the run was stopped' });
    await commitAndLog(journal);
    return { wasLive: true };
  });
}

/** Takes a run out of its queue. One that never started leaves no trace; any other is aborted. */
export async function dequeueRun(engine: Engine, row: RunRow, actor?: Actor): Promise<StopResult> {
  const notQueued = (status: string): Refusal =>
    new Refusal('conflict', `dag-run ${runLabel(row)} is not in queued status but ${status}`);
  if (row.status !== 'queued') throw notQueued(row.status);
  if (row.startedAt !== undefined) return stopRun(engine, row, actor);
  if (!(await removeRun(engine, row))) throw notQueued('has just started');
  return { wasLive: true };
}

/** Resolves once the run has finished, in whichever process. */
export function untilFinished({ store }: Engine, key: string): Promise<void> {
  return new Promise((resolve, reject) => {
    const look = async (): Promise<void> => {
      const row = await store.run(key);
      if (row && !isFinished(row.status)) return;
      unwatch();
      resolve();
    };
    const unwatch = store.watch(() => void look().catch(reject));
    look().catch(reject);
  });
}
