import { isFinished } from '../../run/status.ts';
import { logMessage } from '../../runtime/context/background-task.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import { queuedRun } from '../../runtime/create/enqueue.ts';
import { commitAndLog } from '../../runtime/journal/run-log.ts';
import type { ScheduleRow } from '../../store/schedules.ts';
import { Failure } from '../../values/failure.ts';
import { runLabel } from '../../workflow/full-name.ts';
import { requestFromRun } from '../runs/start.ts';
import type { ScheduledWorkflow } from './schedule.ts';
import { scheduleRow } from './suspension.ts';

/**
 * Queues the second half of a scheduled restart, once the stopped run is down and `restart_wait_sec` has passed.
 * Returns the schedule's row as it then is.
 */
export async function finishRestart(engine: Engine, workflow: ScheduledWorkflow, now: number): Promise<ScheduleRow> {
  const { store } = engine;
  const { fileName: file, name, schedule } = workflow;
  const row = await scheduleRow(engine, file);
  if (!row.marks?.restart) return row;
  const { restart, ...marks } = row.marks;
  const stopped = await store.findRun(name, restart.runId);
  const isWanted = stopped && !row.suspension?.isSuspended && (row.suspension?.changedAt ?? 0) <= restart.at;
  if (isWanted && (!isFinished(stopped.status) || now < (stopped.endedAt ?? 0) + schedule.restartWaitMs)) return row;

  const claim = { file, expectedVersion: row.version, marks, records: [] };
  const journal =
    isWanted &&
    (await requestFromRun(engine, stopped)
      .then((like) => queuedRun(engine, { ...like, trigger: 'restart', scheduledAt: restart.at }))
      .catch((error) => {
        if (!(error instanceof Failure)) throw error;
        logMessage(engine, 'error', `it cannot be restarted: ${error.message}`, runLabel({ name, id: restart.runId }));
      }));
  if (journal) journal.stageSlots(claim);
  await (journal ? commitAndLog(journal) : store.schedules.claim(claim));
  return store.schedules.get(file);
}
