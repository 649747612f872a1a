import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { messageOf, StoreFailure } from '../values/failure.ts';
import { adviceOn } from './sqlite-advice.ts';

/** Copies the store of one data directory to another, as it is at one moment. No writer has to wait for it. */
export function copySqlite(fromDir: string, toDir: string): void {
  const [from, to] = [join(fromDir, 'reprise.db'), join(toDir, 'reprise.db')];
  writeFileSync(to, '', { mode: 0o600 });
  try {
    withDatabase(from, (source) => source.prepare('vacuum into ?').run(to));
    withDatabase(to, (copy) => copy.pragma('journal_mode = wal'));
  } catch (error) {
    throw new StoreFailure(`cannot copy the store at ${from} to ${to}: ${messageOf(error)}${adviceOn(error)}`, {
      cause: error,
    });
  }
}

function withDatabase(file: string, use: (sqlite: Sqlite.Database) => void): void {
  const sqlite = new Sqlite(file, { fileMustExist: true });
  try {
    use(sqlite);
  } finally {
    sqlite.close();
  }
}
