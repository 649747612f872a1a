import { basename } from 'node:path';
import { HOLDER_SUFFIX } from '../../store/files.ts';
import type { RunRow } from '../../store/store.ts';
import { layoutOf, repositoryNote } from '../../workspace/private/layout.ts';
import type { Engine } from '../context/engine.ts';
import { readPlaces } from '../journal/read-places.ts';

/** Deletes a run with its children and their files. Returns false, deleting nothing, if it has changed since `row`. */
export async function removeRun(engine: Engine, row: RunRow): Promise<boolean> {
  const dirs = await directoriesOf(engine, row);
  const unfilled = await engine.store.digests.unfilled(row.key);
  if (unfilled.length > 0) await (await import('../journal/digests.ts')).fillDigests(engine.store, unfilled);
  if ((await engine.store.deleteRun(row.key, row.seq)).length === 0) return false;
  await removeDirectories(engine, dirs);
  return true;
}

export async function removeDirectories(engine: Engine, dirs: readonly string[]): Promise<void> {
  const { store, files } = engine;
  for (const dir of dirs.filter((each) => files.exists(repositoryNote(each)))) {
    // A repository that can no longer be written must not keep a run from being deleted.
    await (await engine.privateCheckouts()).removeRefs(basename(dir), dir).catch(() => {});
  }
  const tokens = store.files ? dirs.map((dir) => dir + HOLDER_SUFFIX) : [];
  for (const path of [...dirs, ...tokens]) await files.removeTree(path);
}

/** The workspaces of these finished runs that are still on disk, such as those that a person has opened. */
export async function workspaceDirectories(engine: Engine, rows: readonly RunRow[]): Promise<string[]> {
  const dirs: string[] = [];
  for (const { key, workspace } of rows) {
    const places = workspace && (await readPlaces(engine.store, key));
    if (places) dirs.push(layoutOf(places.dataDir).checkout);
  }
  return dirs.filter((dir) => engine.files.exists(dir));
}

async function directoriesOf(engine: Engine, row: RunRow): Promise<string[]> {
  const places = await readPlaces(engine.store, row.key);
  if (!places) return [];
  const { logDir, dataDir, artifactsDir } = places;
  const dirs = artifactsDir ? [logDir, dataDir, artifactsDir] : [logDir, dataDir];
  for (const child of await engine.store.listRuns({ parentKey: row.key }))
    dirs.push(...(await directoriesOf(engine, child)));
  return dirs;
}
