import Sqlite from 'better-sqlite3';
import { Kysely, SqliteAdapter, SqliteIntrospector, SqliteQueryCompiler } from 'kysely';
import { isAlive } from '../../src/process/identity.ts';
import { migrate } from '../../src/store/migrate.ts';
import { SqlStore } from '../../src/store/sql-store.ts';
import { SqliteDriver } from '../../src/store/sqlite-driver.ts';

/** The real store's SQL on SQLite in memory. Each simulated process has a store of its own over it. */
export async function openDatabase(roots) {
  const sqlite = new Sqlite(':memory:');
  const db = new Kysely({
    dialect: {
      createDriver: () => new SqliteDriver(sqlite, (error) => error),
      createAdapter: () => new SqliteAdapter(),
      createQueryCompiler: () => new SqliteQueryCompiler(),
      createIntrospector: (kysely) => new SqliteIntrospector(kysely),
    },
  });
  await migrate(db, 'memory');
  const tables = sqlite.prepare("select name from sqlite_schema where type = 'table'").pluck().all();
  const deletes = tables.map((table) => sqlite.prepare(`delete from ${table}`));
  const keys = sqlite.prepare('select key from runs order by rowid').pluck();
  const processes = { living: async (ids) => ids.filter(isAlive) };
  return {
    connect: (foreignCommits = () => () => {}) => new SqlStore(db, { processes, roots, foreignCommits }),
    keys: () => keys.all(),
    clear: sqlite.transaction(() => {
      sqlite.pragma('defer_foreign_keys = on');
      for (const each of deletes) each.run();
    }),
  };
}
