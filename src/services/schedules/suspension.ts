import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Actor } from '../../run/events.ts';
import { SUSPENDED } from '../../run/schedule/draft.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import type { WorkflowEntry } from '../../runtime/definition/entry.ts';
import type { Host } from '../../runtime/host/host.ts';
import { retryOnConflict } from '../../runtime/journal/find-run.ts';
import { Journal } from '../../runtime/journal/journal.ts';
import { commitAndLog } from '../../runtime/journal/run-log.ts';
import type { ScheduleRow } from '../../store/schedules.ts';

/** Returns a test for whether a workflow file is suspended. Dagu's flag file applies until the store has a record. */
export async function findSuspended({ store, host }: Engine): Promise<(fileName: string) => boolean> {
  const stored = await store.schedules.suspensions();
  return (fileName) => stored.get(fileName) ?? isFlagged(host, fileName);
}

/** Reads a schedule's row. Dagu's suspend flag is copied into the store first, so that deleting it resumes nothing. */
export async function scheduleRow({ store: { schedules }, host }: Engine, fileName: string): Promise<ScheduleRow> {
  const row = await schedules.get(fileName);
  if (row.suspension || !isFlagged(host, fileName)) return row;
  await schedules.suspend(fileName, { isSuspended: true, changedAt: Date.now() });
  return schedules.get(fileName);
}

/** The flag may have hyphens for what some file systems refuse in a name. */
function isFlagged({ settings }: Host, fileName: string): boolean {
  const names = [...new Set([fileName, fileName.replace(/[\s<>:"/\\|?*]/g, '-')])];
  return settings.paths.suspendFlags.some((dir) => names.some((name) => existsSync(join(dir, `${name}.suspend`))));
}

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
  if (isSuspended) await retryOnConflict(() => abortUnstarted(engine, name, actor));
  return isChange;
}

/** Aborts queued scheduled runs that never started. One that is queued to resume has work in it, and is kept. */
async function abortUnstarted(engine: Engine, name: string, actor?: Actor): Promise<void> {
  for (const row of await engine.store.runTimes.live(name)) {
    if (row.status !== 'queued' || row.startedAt !== undefined || row.scheduledAt === undefined) continue;
    const journal = await Journal.open(engine, row);
    journal.stage({ type: 'run.stopped', actor });
    journal.stage({ type: 'run.ended', status: 'aborted', error: SUSPENDED });
    await commitAndLog(journal);
  }
}
