import { join } from 'node:path';
import { fetchFiles } from '../../cluster/files/fetch-files.ts';
import type { RunPlaces } from '../../run/events.ts';
import { type RunView, viewRun } from '../../run/views/run-view.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import { isInterrupted, readRun } from '../../runtime/journal/find-run.ts';
import type { Journal } from '../../runtime/journal/journal.ts';
import { readPlaces } from '../../runtime/journal/read-places.ts';
import type { RunRow } from '../../store/store.ts';
import { Refusal } from '../../values/failure.ts';
import { withLastActivity } from '../logs/last-activity.ts';

/** A shorter journal is folded before anyone would notice. */
export const CACHED_FROM_EVENTS = 1000;

interface Cache {
  readonly path: string;
  /** All that the view depends on. */
  readonly stamp: string;
}

/**
 * The run as it is shown, with its secrets masked and its logs at hand. A long run's view is cached in a file until the
 * run next changes, which spares loading its workflow and folding its journal.
 */
export async function readView(engine: Engine, row: RunRow): Promise<RunView> {
  const { key, status } = row;
  const places = await readPlaces(engine.store, key);
  if (!places) throw new Refusal('not-found', 'the run has been deleted');
  await fetchFiles(engine, { origin: { key, places }, status }, 'logs');
  const build = async (): Promise<RunView> => viewRun(await readRun(engine, row), isInterrupted(row));
  const withActivity = (view: RunView): RunView =>
    status === 'running' ? { ...view, steps: view.steps.map(withLastActivity) } : view;
  if (!isViewCached(row)) return withActivity(await build());
  const cache = await cacheOf(engine, row, places);
  return withActivity(readCache(engine, cache) ?? writeCache(engine, cache, await build()));
}

/** For the process that drives the run, which seldom has to fold anything for it. */
export async function cacheView(engine: Engine, journal: Journal): Promise<void> {
  const row = await engine.store.run(journal.key);
  const places = await readPlaces(engine.store, journal.key);
  if (!row || !places) return;
  const cache = await cacheOf(engine, row, places);
  const state = isAsStored(journal, row, places) ? journal.state : await readRun(engine, row);
  writeCache(engine, cache, viewRun(state, isInterrupted(row)));
}

export function isViewCached({ seq }: RunRow): boolean {
  return seq >= CACHED_FROM_EVENTS;
}

/** The state that a driver has is what a reader would fold, unless it is ahead, behind, or has secrets unmasked. */
function isAsStored({ state, secrets, hasStaged }: Journal, { seq }: RunRow, places: RunPlaces): boolean {
  const hasSamePlaces = JSON.stringify(state.origin.places) === JSON.stringify(places);
  return state.position === seq && !hasStaged && secrets.size === 0 && hasSamePlaces;
}

async function cacheOf({ store, program }: Engine, row: RunRow, places: RunPlaces): Promise<Cache> {
  // A restored store may reach the same length by other events, but not at the same time.
  const [last] = await store.events(row.key, row.seq - 1, row.seq);
  const stamp = JSON.stringify([program.build, places, row.seq, last, isInterrupted(row)]);
  return { path: join(places.dataDir, 'view.json'), stamp };
}

function readCache({ files }: Engine, { path, stamp }: Cache): RunView | undefined {
  try {
    const copy = JSON.parse(files.read(path)?.toString() ?? '{}');
    return copy.stamp === stamp ? copy.view : undefined;
  } catch {
    // A damaged cache is made again.
    return undefined;
  }
}

function writeCache({ files }: Engine, { path, stamp }: Cache, view: RunView): RunView {
  try {
    files.replace(path, JSON.stringify({ stamp, view }), { flush: false });
  } catch {
    // In a home that cannot be written to, each look folds the journal.
  }
  return view;
}
