import { HOLDER_SUFFIX } from '../../store/files.ts';
import type { RunRow } from '../../store/store.ts';
import type { Engine } from '../context/engine.ts';
import { readPlaces } from '../journal/read-places.ts';

/** Deletes a run with its children and their files. Returns false, deleting nothing, if it has changed since `row`. */
export async function removeRun(engine: Engine, row: RunRow): Promise<boolean> {
  const dirs = await directoriesOf(engine, row);
  if ((await engine.store.deleteRun(row.key, row.seq)).length === 0) return false;
  await removeDirectories(engine, dirs);
  return true;
}

export async function removeDirectories({ store, files }: Engine, dirs: readonly string[]): Promise<void> {
  const tokens = store.files ? dirs.map((dir) => dir + HOLDER_SUFFIX) : [];
  for (const path of [...dirs, ...tokens]) await files.removeTree(path);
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
