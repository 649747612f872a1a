import { closeSync, mkdirSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type Sqlite from 'better-sqlite3';
import { Kysely, SqliteAdapter, SqliteIntrospector, SqliteQueryCompiler } from 'kysely';
import { isAlive } from '../process/identity.ts';
import { Failure, hasCode, messageOf, StoreFailure } from '../values/failure.ts';
import { checkVersion, migrate, STORE_VERSION } from './migrate.ts';
import type { Roots } from './places.ts';
import { SqlStore } from './sql-store.ts';
import { loadSqlite } from './sqlite-binding.ts';
import { SqliteDriver } from './sqlite-driver.ts';
import { adviceOn, removalCheck } from './sqlite-errors.ts';
import { watchCommits } from './sqlite-watch.ts';
import type { Store } from './store.ts';
import type { Tables } from './tables.ts';

const LOCK_WAIT_MS = 30_000;
const POLL_MS = 25;
/** A short write-ahead log is soon reused, and syncing reused pages costs half as much as syncing new ones. */
const LOG_PAGES = 128;

/** By default the logs and artifacts lie beside the data directory. */
export async function openSqliteStore(
  dir: string,
  { data = dir, logs, artifacts }: Partial<Roots> = {},
): Promise<Store> {
  const file = join(dir, 'reprise.db');
  const explain = (error: unknown): Failure =>
    error instanceof Failure
      ? error
      : new StoreFailure(`cannot use the store at ${file}: ${messageOf(error)}${adviceOn(error)}`, { cause: error });
  const Database = await loadSqlite();
  try {
    mkdirSync(dir, { recursive: true, mode: 0o700 });
    createPrivately(file);
    const sqlite = new Database(file, { timeout: LOCK_WAIT_MS });
    // A new store has no write-ahead log to watch until it has been migrated.
    let checkFiles: (() => void) | undefined;
    const db = queryBuilderOn(sqlite, explain, () => checkFiles?.());
    try {
      const version = storedVersion(sqlite);
      checkVersion(version, file);
      if (version === 0) await useWriteAheadLog(sqlite);
      // Deleted rows are overwritten, because dropped variables may have held tokens.
      sqlite.exec('pragma synchronous = full; pragma secure_delete = on');
      // On macOS a plain sync stops at the drive's cache. Elsewhere `fullfsync` means nothing.
      sqlite.exec(`pragma fullfsync = on; pragma wal_autocheckpoint = ${LOG_PAGES}`);
      if (version < STORE_VERSION) await migrate(db, file);
      checkFiles = removalCheck(file);
    } catch (error) {
      sqlite.close();
      throw error;
    }
    return new SqlStore(db, {
      roots: { data, logs: logs ?? join(dir, '../logs'), artifacts: artifacts ?? join(dir, '../artifacts') },
      foreignCommits: watchCommits(sqlite),
      processes: { living: async (ids): Promise<string[]> => ids.filter((id) => isAlive(id)) },
    });
  } catch (error) {
    throw explain(error);
  }
}

export function queryBuilderOn(...connection: ConstructorParameters<typeof SqliteDriver>): Kysely<Tables> {
  return new Kysely<Tables>({
    dialect: {
      createDriver: (): SqliteDriver => new SqliteDriver(...connection),
      createAdapter: (): SqliteAdapter => new SqliteAdapter(),
      createQueryCompiler: (): SqliteQueryCompiler => new SqliteQueryCompiler(),
      createIntrospector: (kysely): SqliteIntrospector => new SqliteIntrospector(kysely),
    },
  });
}

/** SQLite gives its other files the mode of this one. */
function createPrivately(file: string): void {
  try {
    closeSync(openSync(file, 'wx', 0o600));
  } catch (error) {
    if (!hasCode(error, 'EEXIST')) throw error;
  }
}

function storedVersion(sqlite: Sqlite.Database): number {
  if (!sqlite.prepare("select 1 from sqlite_schema where name = 'store_version'").get()) return 0;
  return Number(sqlite.prepare('select version from store_version').pluck().get());
}

/** When two processes make this change at once, SQLite turns one away instead of letting it wait. */
async function useWriteAheadLog(sqlite: Sqlite.Database): Promise<void> {
  for (let waited = 0; ; waited += POLL_MS) {
    try {
      sqlite.pragma('journal_mode = wal');
      return;
    } catch (error) {
      if (!hasCode(error, 'SQLITE_BUSY') || waited > LOCK_WAIT_MS) throw error;
      await sleep(POLL_MS);
    }
  }
}
