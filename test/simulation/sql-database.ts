import { Kysely, SqliteAdapter, SqliteIntrospector, SqliteQueryCompiler } from 'kysely';
import { migrate } from '../../src/store/migrate.ts';
import { SqlStore } from '../../src/store/sql-store.ts';
import { loadSqlite } from '../../src/store/sqlite-binding.ts';
import { SqliteDriver } from '../../src/store/sqlite-driver.ts';

/** The real store's SQL on SQLite in memory. Each simulated process has a store of its own over it. */
export async function openSqlDatabase() {
  const Sqlite = await loadSqlite();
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
  return { connect: (backend) => new SqlStore(db, { ...backend, foreignCommits: () => () => {} }) };
}
