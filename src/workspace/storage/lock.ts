import type Sqlite from 'better-sqlite3';
import { systemClock } from '../../process/clock.ts';
import { loadSqlite } from '../../store/sqlite-binding.ts';
import { Failure, hasCode, messageOf } from '../../values/failure.ts';

const POLL_MS = 25;

/**
 * Runs `work` while nobody else, in any process, holds the lock on `path`. Node has no `flock`, so the lock is a write
 * transaction on an empty SQLite file, which the operating system ends when its holder dies.
 */
export async function withLock<T>(path: string, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  for (;;) {
    signal.throwIfAborted();
    const lock = await tryLock(path);
    if (lock) return work().finally(() => lock.close());
    await systemClock.sleep(POLL_MS, signal);
  }
}

async function tryLock(path: string): Promise<Sqlite.Database | undefined> {
  const Database = await loadSqlite();
  let database: Sqlite.Database | undefined;
  try {
    database = new Database(path, { timeout: 0 });
    return database.exec('PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE');
  } catch (error) {
    database?.close();
    if (hasCode(error, 'SQLITE_BUSY')) return undefined;
    throw new Failure(`cannot lock ${path}: ${messageOf(error)}`);
  }
}
