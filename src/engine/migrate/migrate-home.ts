import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { SqliteImport, type TableCount } from '../../store/postgres/import-sqlite.ts';
import { openSqliteStore } from '../../store/sqlite.ts';
import { snapshotSqlite } from '../../store/sqlite-snapshot.ts';
import type { RunRow, Store } from '../../store/store.ts';
import { Failure, messageOf, Refusal } from '../../values/failure.ts';
import type { Engine } from '../engine.ts';
import { migrateRun } from './migrate-run.ts';

const PAGE = 200;

export interface Migration {
  readonly copiedRuns: number;
  /** They were copied before. */
  readonly presentRuns: number;
  /** Why each of some runs is not in the target as it is in the home. */
  readonly leftOut: readonly string[];
  readonly tables: readonly TableCount[];
}

/** Copies the home's SQLite store and files into the engine's shared store. It works on a snapshot of the former. */
export async function migrateHome(engine: Engine, url: string, say: (message: string) => void): Promise<Migration> {
  const { paths } = engine.host.settings;
  const scratch = await mkdtemp(join(tmpdir(), 'reprise-migrate-'));
  try {
    snapshotSqlite(paths.data, scratch);
    const source = await openSqliteStore(scratch, paths);
    try {
      await checkAtRest(source);
      const migration = await SqliteImport.using(scratch, url, async (importer): Promise<Migration> => {
        const tally = { copiedRuns: 0, presentRuns: 0, leftOut: [] as string[] };
        for await (const row of rootRuns(source)) {
          const there = await engine.store.run(row.key);
          try {
            if (there) await checkSame(source, engine.store, row);
            else await migrateRun({ target: engine, source, importer, scratch, say }, row);
            tally[there ? 'presentRuns' : 'copiedRuns'] += 1;
          } catch (error) {
            if (!(error instanceof Refusal)) throw error;
            tally.leftOut.push(`${row.name}:${row.id}: ${messageOf(error)}`);
          }
        }
        // After the runs, of which the messages that wait to be sent speak.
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
  const registered = [...(await store.schedulers()), ...(await store.outbox.couriers())];
  if ((await store.processes.living(registered)).length > 0)
    throw new Failure('a scheduler or a server is up on the SQLite store; stop it first');
  const [live] = await store.listRuns({ statuses: ['running'], limit: 1 });
  if (!live) return;
  const advice = live.isOrphaned
    ? 'is interrupted; retry it or stop it'
    : 'is running; let it end or wait for a person, or stop it,';
  throw new Failure(`run ${live.name}:${live.id} ${advice} with no database URL set`);
}

async function* rootRuns(store: Store): AsyncGenerator<RunRow> {
  for (let page = await store.listRuns({ limit: PAGE }); page.length > 0; ) {
    yield* page;
    page = await store.listRuns({ limit: PAGE, after: page.at(-1) });
  }
}

/** The copy may have gone on since, but the original must not have. */
async function checkSame(source: Store, target: Store, { key, seq }: RunRow): Promise<void> {
  const [[ours], [theirs]] = [await source.events(key, seq - 1, seq), await target.events(key, seq - 1, seq)];
  if (ours !== theirs) throw new Refusal('conflict', 'it has changed in the SQLite store since it was copied');
}
