import { existsSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { makeDirs } from '../../process/make-dirs.ts';
import { thisSystem } from '../../process/operating-system.ts';
import { Journal } from '../../runtime/journal/journal.ts';
import { loadSettings } from '../../settings/load-settings.ts';
import type { Settings } from '../../settings/settings.ts';
import { openSqliteStore } from '../../store/sqlite.ts';
import { snapshotSqlite } from '../../store/sqlite-snapshot.ts';
import type { Store } from '../../store/store.ts';
import { Refusal } from '../../values/failure.ts';
import { copyTree } from '../../workspace/storage/copy-tree.ts';
import { syncDirectories } from '../../workspace/storage/file-copies.ts';

/** Not copied from the data directory: the database's own files, the state of running processes, and caches. */
const LEFT_OUT = /^(reprise\.db.*|bin|keepers|runs\/[^/]+\/(spool[.-]|workspace|sandbox).*)$/;
const NOBODY = 'backup';

/** Makes a home at `target` that holds every run as it was at one moment. It appears whole or not at all. */
export async function backUp({ paths, databaseUrl }: Settings, target: string): Promise<void> {
  if (databaseUrl) throw new Refusal('invalid', 'the store is in PostgreSQL; back it up with pg_dump');
  if (existsSync(target)) throw new Refusal('conflict', `${target} exists already; name a new directory`);
  makeDirs(dirname(target));
  const draft = mkdtempSync(`${target}.partial-`);
  try {
    const { data, logs, artifacts } = loadSettings({ home: draft }, new Map([['HOME', draft]])).paths;
    makeDirs(data, 0o700);
    // The store goes first. A file is written before the event that refers to it, so the later copy has them all.
    await snapshotSqlite(paths.data, data);
    const store = await openSqliteStore(data);
    await detachProcesses(store).finally(() => store.close());
    const isOwn = (path: string): boolean => ![draft, paths.data, paths.logs, paths.artifacts].includes(path);
    await copyTree(paths.data, data, (path) => isOwn(path) && !LEFT_OUT.test(relative(paths.data, path)));
    await copyTree(paths.logs, logs, isOwn);
    await copyTree(paths.artifacts, artifacts, isOwn);
    await syncDirectories(join(data, 'reprise.db'), dirname(data), dirname(artifacts), draft);
    renameSync(draft, target);
    await syncDirectories(dirname(target));
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}

/**
 * Detaches the copy from the original's processes, so that it does not take a missing spool for a step that never ran.
 */
async function detachProcesses(store: Store): Promise<void> {
  for (const scheduler of await store.schedulers()) await store.removeScheduler(scheduler);
  for (const deliverer of await store.outbox.deliverers()) await store.outbox.removeDeliverer(deliverer);
  const rows = await store.listRuns({ statuses: ['running'] });
  for (const row of rows) {
    rows.push(...(await store.listRuns({ parentKey: row.key, statuses: ['running'] })));
    const journal = await Journal.open({ ...thisSystem, store }, row);
    journal.stage({ type: 'run.claimed', attemptId: journal.state.attempt?.id ?? '', keeper: NOBODY, home: NOBODY });
    journal.stageClaim({ owner: NOBODY });
    await journal.commit();
  }
}
