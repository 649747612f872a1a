import { existsSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Engine } from '../../runtime/context/engine.ts';
import type { Settings } from '../../settings/settings.ts';
import { keyFile } from '../../store/cipher.ts';
import { SqliteImport, type TableCount } from '../../store/postgres/import-sqlite.ts';
import { openSqliteStore } from '../../store/sqlite.ts';
import { snapshotSqlite } from '../../store/sqlite-snapshot.ts';
import type { RunRow, Store } from '../../store/store.ts';
import { Failure, messageOf, Refusal } from '../../values/failure.ts';
import { searchRuns } from '../runs/search-runs.ts';
import { migrateRun } from './migrate-run.ts';

export { describeDatabase } from '../../store/postgres/open.ts';

export interface Migration {
  readonly copiedRuns: number;
  /** Runs that an earlier migration copied. */
  readonly presentRuns: number;
  /** One message for each run that could not be copied. */
  readonly leftOut: readonly string[];
  readonly tables: readonly TableCount[];
}

/** Copies the home's SQLite store and files into the engine's shared store. It works on a snapshot of the former. */
export async function migrateHome(engine: Engine, url: string, warn: (message: string) => void): Promise<Migration> {
  const { paths } = engine.host.settings;
  const scratch = await mkdtemp(join(tmpdir(), 'reprise-migrate-'));
  try {
    await snapshotSqlite(paths.data, scratch);
    const source = await openSqliteStore(scratch, paths);
    try {
      await checkAtRest(source);
      const migration = await SqliteImport.using(scratch, url, async (importer): Promise<Migration> => {
        const tally = { copiedRuns: 0, presentRuns: 0, leftOut: [] as string[] };
        for await (const row of searchRuns({ ...engine, store: source }, {})) {
          const there = await engine.store.run(row.key);
          try {
            if (there) await checkSame(source, engine.store, row);
            else await migrateRun({ target: engine, source, importer, scratch, warn }, row);
            tally[there ? 'presentRuns' : 'copiedRuns'] += 1;
          } catch (error) {
            if (!(error instanceof Refusal)) throw error;
            tally.leftOut.push(`${row.name}:${row.id}: ${messageOf(error)}`);
          }
        }
        // The tables go after the runs, because pending notifications refer to runs.
        return { ...tally, tables: await importer.copyTables() };
      });
      if (!migration) throw new Failure('another migration into this database is under way');
      return migration;
    } finally {
      await source.close();
    }
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

async function checkAtRest(store: Store): Promise<void> {
  const registered = [...(await store.schedulers()), ...(await store.outbox.deliverers())];
  if ((await store.processes.living(registered)).length > 0)
    throw new Failure('a scheduler or a server is up on the SQLite store; stop it first');
  const [live] = await store.listRuns({ statuses: ['running'], limit: 1 });
  if (!live) return;
  const advice = live.isOrphaned
    ? 'is interrupted; retry it or stop it'
    : 'is running; let it end or wait for a person, or stop it,';
  throw new Failure(`run ${live.name}:${live.id} ${advice} with no database URL set`);
}

/** Throws if the source run has changed since it was copied. The copy may have advanced. */
async function checkSame(source: Store, target: Store, { key, seq }: RunRow): Promise<void> {
  const [[ours], [theirs]] = [await source.events(key, seq - 1, seq), await target.events(key, seq - 1, seq)];
  if (ours !== theirs) throw new Refusal('conflict', 'it has changed in the SQLite store since it was copied');
}

/** What another machine needs in order to read the encrypted credentials, if there are any. */
export function keyAdvice(settings: Settings): string | undefined {
  if (settings.encryptionKey) return 'the same encryption_key setting';
  return existsSync(keyFile(settings)) ? `the text of ${keyFile(settings)} as its encryption_key setting` : undefined;
}
