import { migrate } from './migrate.ts';
import type { Roots } from './places.ts';
import { SqlStore } from './sql-store.ts';
import { queryBuilderOn } from './sqlite.ts';
import { loadSqlite } from './sqlite-binding.ts';
import type { Store } from './store.ts';

/** Migrating takes longer than a short run does, so each store is a copy of the first. */
let emptyStore: Buffer | undefined;

/** An empty store that no other process can see, and that is gone once it is closed. */
export async function openMemoryStore(roots: Roots): Promise<Store> {
  const Database = await loadSqlite();
  const sqlite = new Database(emptyStore ?? ':memory:');
  const db = queryBuilderOn(sqlite, (error) => error as Error);
  if (!emptyStore) await migrate(db, 'memory');
  emptyStore ??= sqlite.serialize();
  return new SqlStore(db, {
    roots,
    foreignCommits: () => (): void => {},
    processes: { living: async (ids): Promise<string[]> => [...ids] },
  });
}
