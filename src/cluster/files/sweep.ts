import { join } from 'node:path';
import { logMessage } from '../../runtime/context/background-task.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import { readPlaces } from '../../runtime/journal/read-places.ts';
import { removeDirectories } from '../../runtime/retention/remove.ts';
import type { Deletion, DeletionMark } from '../../store/deletions.ts';
import { placesHere } from '../../store/places.ts';
import { messageOf } from '../../values/failure.ts';
import { runLabel } from '../../workflow/full-name.ts';
import { sweepWorkspaces } from './sweep-workspaces.ts';

const EVERY_MS = 10_000;

/**
 * Removes this home's files of the runs that other machines have deleted. It follows the store's list of deletions, and
 * never a run's absence, so that restoring or swapping the database deletes no files.
 */
export async function sweepDeleted(engine: Engine, signal?: AbortSignal): Promise<void> {
  const { files, roots } = engine.store;
  const markFile = join(roots.data, 'swept');
  let mark = readMark(engine, markFile);
  while (files && !signal?.aborted) {
    const deletions = await files.deletionsAfter(mark);
    if (deletions.length === 0) return;
    for (const deletion of deletions) {
      await removeDirectories(engine, await directoriesLeftBy(engine, deletion)).catch((error) => {
        const message = `the files of deleted run ${runLabel(deletion)} could not be removed: ${messageOf(error)}`;
        engine.observer.log?.({ at: engine.clock.now(), level: 'warn', message });
      });
      mark = deletion;
    }
    engine.files.replace(markFile, `${mark.at} ${mark.key}`);
  }
}

function readMark({ files }: Engine, path: string): DeletionMark {
  const [at, key = ''] = files.read(path)?.toString().split(' ') ?? [];
  return { at: Number(at) || 0, key };
}

async function directoriesLeftBy({ store, files }: Engine, { key, name, id, places }: Deletion): Promise<string[]> {
  const { logDir, dataDir, artifactsDir } = placesHere(store.roots, key, places);
  const dirs = [logDir, dataDir, artifactsDir ?? []].flat().filter((dir) => files.exists(dir));
  // A run that was migrated again, or that reused the id within the same second, has the same directories.
  const successor = dirs.length > 0 ? await store.findRun(name, id) : undefined;
  const inUse = Object.values((successor && (await readPlaces(store, successor.key))) ?? {});
  return dirs.filter((dir) => !inUse.includes(dir));
}

/** Until the signal aborts, removes this home's files of runs that are deleted, or have ended, on other machines. */
export async function keepSweeping(engine: Engine, signal: AbortSignal): Promise<void> {
  if (!engine.cluster) return;
  do {
    for (const sweep of [sweepDeleted, sweepWorkspaces])
      await sweep(engine, signal).catch((error) => logMessage(engine, 'error', messageOf(error)));
    await engine.clock.sleep(EVERY_MS, signal);
  } while (!signal.aborted);
}
