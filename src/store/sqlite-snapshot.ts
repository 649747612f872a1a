import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Failure, messageOf } from '../values/failure.ts';
import { loadSqlite } from './sqlite-binding.ts';
import { adviceOn } from './sqlite-errors.ts';

/** Copies a home's SQLite store, as it is at one moment, into another directory. The original is only read. */
export async function snapshotSqlite(dataDir: string, into: string): Promise<void> {
  const Sqlite = await loadSqlite();
  const file = join(dataDir, 'reprise.db');
  if (!existsSync(file)) throw new Failure(`there is no SQLite store at ${file}`);
  const copy = join(into, 'reprise.db');
  try {
    writeFileSync(copy, '', { mode: 0o600, flag: 'wx' });
    const sqlite = new Sqlite(file, { readonly: true });
    try {
      sqlite.prepare('vacuum into ?').run(copy);
    } finally {
      sqlite.close();
    }
    new Sqlite(copy).exec('pragma journal_mode = wal').close();
  } catch (error) {
    throw new Failure(`cannot copy the store at ${file}: ${messageOf(error)}${adviceOn(error)}`);
  }
}
