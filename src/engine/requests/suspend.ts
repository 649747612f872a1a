import type { Actor } from '../../run/events.ts';
import { SUSPENDED } from '../../run/slots/draft.ts';
import type { Engine } from '../engine.ts';
import { Journal } from '../journal/journal.ts';
import type { WorkflowEntry } from '../workflows/entry.ts';
import { scheduleRow } from '../workflows/suspension.ts';
import { commitAndLog } from './enqueue.ts';
import { racing } from './find-run.ts';

/** Turns a workflow's schedule off or on. Returns false if it was so already. */
export async function setSuspended(
  engine: Engine,
  { fileName, name }: Pick<WorkflowEntry, 'fileName' | 'name'>,
  isSuspended: boolean,
  actor?: Actor,
): Promise<boolean> {
  const { schedules } = engine.store;
  const isChange = ((await scheduleRow(engine, fileName)).suspension?.isSuspended ?? false) !== isSuspended;
  if (isChange) await schedules.suspend(fileName, { isSuspended, changedAt: Date.now() });
  if (isSuspended) await racing(() => abortUnstarted(engine, name, actor));
  return isChange;
}

/** A scheduled run that is queued to resume holds somebody's work, and stays. */
async function abortUnstarted({ store }: Engine, name: string, actor?: Actor): Promise<void> {
  for (const row of await store.runTimes.live(name)) {
    if (row.status !== 'queued' || row.startedAt !== undefined || row.scheduledAt === undefined) continue;
    const journal = await Journal.open(store, row);
    journal.stage({ type: 'run.stopped', actor });
    journal.stage({ type: 'run.ended', status: 'aborted', error: SUSPENDED });
    await commitAndLog(journal);
  }
}
