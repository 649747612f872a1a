import { join } from 'node:path';
import type Sqlite from 'better-sqlite3';
import { type Kysely, sql } from 'kysely';
import { type FileStore, fileTables } from '../files.ts';
import { loadSqlite } from '../sqlite-binding.ts';
import type { Database } from '../tables.ts';
import { postgresFiles, writeBatch } from './files.ts';
import { openPostgres } from './open.ts';

type Row = Record<string, unknown>;

/** Any number will do that is not the lock of the store's writers. */
const IMPORT_LOCK = 0x72_65_70_69;
const BATCH = { rows: 500, characters: 2 ** 20 };
const OF_RUNS = ['events', 'pinned_variables', 'dispatches', 'run_words', 'trace_exports'];
/** The tables that are copied run by run, and those that only list live processes. */
const NOT_COPIED_WHOLE = [
  ...OF_RUNS,
  ...fileTables,
  'runs',
  'definitions',
  'deletions',
  'store_version',
  'processes',
  'schedulers',
  'couriers',
];

export interface TableCount {
  readonly table: string;
  readonly copied: number;
  /** The target had a row with the same key, which stays. */
  readonly kept: number;
}

/** Copies the rows of a SQLite store of this version into PostgreSQL. It changes no row that is there. */
export class SqliteImport {
  /** Takes the files of a run that is not in the target yet, so that the run appears whole or not at all. */
  readonly files: FileStore;

  private constructor(
    private readonly source: Sqlite.Database,
    private readonly db: Database,
  ) {
    this.files = {
      ...postgresFiles(db),
      write: (key, _epoch, batch): Promise<void> =>
        db
          .transaction()
          .setIsolationLevel('read committed')
          .execute((transaction) => writeBatch(transaction, key, batch)),
    };
  }

  /** Returns nothing, without calling `use`, while another import into this database is under way. */
  static async using<T>(dir: string, url: string, use: (importer: SqliteImport) => Promise<T>): Promise<T | undefined> {
    const db = await openPostgres(url);
    const source = new (await loadSqlite())(join(dir, 'reprise.db'));
    try {
      // The lock lasts as long as its connection, which is closed below.
      return await db.connection().execute(async (held) => {
        const { rows } = await sql<{ free: boolean }>`select pg_try_advisory_lock(${IMPORT_LOCK}) as free`.execute(
          held,
        );
        return rows[0]?.free ? use(new SqliteImport(source, db)) : undefined;
      });
    } finally {
      source.close();
      await db.destroy();
    }
  }

  /** The keys of a run and its descendants, each after its parent. */
  family(rootKey: string): string[] {
    const query = 'select key from runs where root_key = ? order by parent_key is not null, created_at, key';
    return this.source.prepare<[string], string>(query).pluck().all(rootKey);
  }

  /** Drops what an import that was cut short has left of a run that is not in the target. */
  async dropFiles(key: string): Promise<void> {
    for (const table of fileTables) await this.db.deleteFrom(table).where('run_key', '=', key).execute();
  }

  /** False, with nothing copied, if the target has a run with the name and id of one of these. */
  copyFamily(rootKey: string): Promise<boolean> {
    const family = 'from runs where root_key = ?';
    return this.db.transaction().execute(async (transaction) => {
      const names = this.source
        .prepare<[string], { name: string; id: string }>(`select name, id ${family}`)
        .all(rootKey);
      const pairs = sql`select * from unnest(${names.map(({ name }) => name)}::text[], ${names.map(({ id }) => id)}::text[])`;
      if (
        await transaction
          .selectFrom('runs')
          .select('key')
          .where(sql<boolean>`(name, id) in (${pairs})`)
          .executeTakeFirst()
      )
        return false;
      await this.copy(transaction, 'runs', 'where root_key = ?', rootKey);
      await this.copy(transaction, 'definitions', `where hash in (select definition ${family})`, rootKey);
      for (const table of OF_RUNS)
        await this.copy(transaction, table, `where run_key in (select key ${family})`, rootKey);
      return true;
    });
  }

  async copyTables(): Promise<TableCount[]> {
    const query = "select name from sqlite_schema where type = 'table' and name not like 'sqlite%' order by name";
    const tables = this.source.prepare<[], string>(query).pluck().all();
    const counts: TableCount[] = [];
    for (const table of tables.filter((name) => !NOT_COPIED_WHOLE.includes(name)))
      counts.push(await this.copy(this.db, table));
    return counts;
  }

  private async copy(db: Database, table: string, where = '', ...parameters: readonly string[]): Promise<TableCount> {
    const count = { table, copied: 0, kept: 0 };
    for (const rows of batchesOf(
      this.source.prepare<string[], Row>(`select * from "${table}" ${where}`).iterate(...parameters),
    )) {
      const insert = (db as unknown as Kysely<Record<string, Row>>).insertInto(table).values(rows);
      const inserted = Number(
        (await insert.onConflict((conflict) => conflict.doNothing()).executeTakeFirst()).numInsertedOrUpdatedRows,
      );
      count.copied += inserted;
      count.kept += rows.length - inserted;
    }
    return count;
  }
}

function* batchesOf(rows: Iterable<Row>): Generator<Row[]> {
  let batch: Row[] = [];
  let characters = 0;
  for (const row of rows) {
    batch.push(row);
    for (const value of Object.values(row)) characters += String(value).length;
    if (batch.length < BATCH.rows && characters < BATCH.characters) continue;
    yield batch;
    [batch, characters] = [[], 0];
  }
  if (batch.length > 0) yield batch;
}
