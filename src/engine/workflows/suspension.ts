import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { ScheduleRow } from '../../store/schedules.ts';
import type { Engine, Host } from '../engine.ts';

/** Says which workflow files are suspended. Dagu's flag counts until the store has a word of its own. */
export async function findSuspended({ store, host }: Engine): Promise<(fileName: string) => boolean> {
  const stored = await store.schedules.suspensions();
  return (fileName) => stored.get(fileName) ?? isFlagged(host, fileName);
}

/** A suspension of Dagu's is first copied into the store, so that clearing Dagu away later starts nothing. */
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
