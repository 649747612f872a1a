import { isSuccess } from '../run/status.ts';
import type { Database } from './tables.ts';

/** The time of a dispatch whose run waits for another. */
const NEVER = Number.MAX_SAFE_INTEGER;

/** The `awaits` of a new run that comes after the one with this key. */
export async function stillAwaited(db: Database, key: string): Promise<string | null> {
  // A no-op update locks the row, so that the run cannot succeed unseen before the new one is stored.
  const lock = db.updateTable('runs').set({ key }).where('key', '=', key);
  const earlier = await lock.returning('status').executeTakeFirst();
  return earlier && isSuccess(earlier.status) ? null : key;
}

/** Keeps a run from the workers for as long as it waits for another. */
export async function withholdDispatch(db: Database, key: string): Promise<void> {
  const waiting = db.selectFrom('runs').select('key').where('key', '=', key).where('awaits', 'is not', null);
  await db.updateTable('dispatches').set({ due_at: NEVER }).where('run_key', 'in', waiting).execute();
}

/** Lets the runs that waited for this one start. It is part of the commit in which that succeeds. */
export async function releaseFollowers(db: Database, key: string): Promise<void> {
  const release = db.updateTable('runs').set({ awaits: null }).where('awaits', '=', key);
  for (const follower of await release.returning('key').execute())
    await db.updateTable('dispatches').set({ due_at: null }).where('run_key', '=', follower.key).execute();
}
