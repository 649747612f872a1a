import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Deletion, DeletionMark } from '../../store/deletions.ts';
import { placesHere } from '../../store/places.ts';
import { messageOf } from '../../values/failure.ts';
import type { Engine } from '../engine.ts';
import { readPlaces } from '../journal/read-places.ts';
import { writePrivately } from '../placement/site.ts';
import { removeDirectories } from '../requests/remove.ts';

/**
 * Removes this home's files of the runs that other machines have deleted. It goes by the store's word that a run was
 * deleted, never by a run's absence: a database that was restored, or is another, must cost nobody their files.
 */
export async function sweepDeleted(engine: Engine, signal?: AbortSignal): Promise<void> {
  const { files, roots } = engine.store;
  const markFile = join(roots.data, 'swept');
  let mark = readMark(markFile);
  while (files && !signal?.aborted) {
    const deletions = await files.deletionsAfter(mark);
    if (deletions.length === 0) return;
    for (const deletion of deletions) {
      await removeDirectories(engine, await leftOf(engine, deletion)).catch((error) => {
        const message = `the files of deleted run ${deletion.name}:${deletion.id} could not be removed: ${messageOf(error)}`;
        engine.observer.log?.({ at: Date.now(), level: 'warn', message });
      });
      mark = deletion;
    }
    writePrivately(markFile, `${mark.at} ${mark.key}`);
  }
}

function readMark(path: string): DeletionMark {
  const [at, key = ''] = existsSync(path) ? readFileSync(path, 'utf8').split(' ') : [];
  return { at: Number(at) || 0, key };
}

async function leftOf({ store }: Engine, { key, name, id, places }: Deletion): Promise<string[]> {
  const { logDir, dataDir, artifactsDir } = placesHere(store.roots, key, places);
  const dirs = [logDir, dataDir, artifactsDir ?? []].flat().filter(existsSync);
  // The run may have been migrated again, and one that took its id in the same second has the same directories.
  const heir = dirs.length > 0 ? await store.findRun(name, id) : undefined;
  const inUse = Object.values((heir && (await readPlaces(store, heir.key))) ?? {});
  return dirs.filter((dir) => !inUse.includes(dir));
}
