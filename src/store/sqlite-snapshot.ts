import { existsSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { Failure, messageOf } from '../values/failure.ts';

/** Copies a home's SQLite store, as it is at one moment, into another directory. The original is only read. */
export function snapshotSqlite(dataDir: string, into: string): void {
  const file = join(dataDir, 'reprise.db');
  if (!existsSync(file)) throw new Failure(`there is no SQLite store at ${file}`);
  try {
    const sqlite = new Sqlite(file, { readonly: true });
    try {
      sqlite.prepare('vacuum into ?').run(join(into, 'reprise.db'));
    } finally {
      sqlite.close();
    }
  } catch (error) {
    throw new Failure(`cannot read the store at ${file}: ${messageOf(error)}`);
  }
}
