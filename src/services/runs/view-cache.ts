// A long run's view is kept in files until the run next changes, which spares loading its workflow and folding its journal.
import { join } from 'node:path';
import type { RunPlaces } from '../../run/events.ts';
import { briefView, type RunView, viewRun } from '../../run/views/run-view.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import { isInterrupted, readRun } from '../../runtime/journal/find-run.ts';
import type { Journal } from '../../runtime/journal/journal.ts';
import { readPlaces } from '../../runtime/journal/read-places.ts';
import type { RunRow } from '../../store/store.ts';

/** A shorter journal is folded before anyone would notice. */
export const CACHED_FROM_EVENTS = 1000;

const FILES = { whole: 'view.json', brief: 'brief-view.json' };

/** `brief` may leave out what `briefView` does. */
export type Detail = keyof typeof FILES;

export function isViewCached({ seq }: RunRow): boolean {
  return seq >= CACHED_FROM_EVENTS;
}

export async function viewThroughCache(
  engine: Engine,
  row: RunRow,
  places: RunPlaces,
  detail: Detail,
): Promise<RunView> {
  const stamp = isViewCached(row) && (await stampOf(engine, row, places));
  const cached = stamp && readCache(engine, join(places.dataDir, FILES[detail]), stamp);
  if (cached) return cached;
  const view = viewRun(await readRun(engine, row), isInterrupted(row));
  if (stamp) writeCache(engine, places, stamp, view);
  return view;
}

/** For the process that drives the run, which seldom has to fold anything for it. */
export async function cacheView(engine: Engine, journal: Journal): Promise<void> {
  const row = await engine.store.run(journal.key);
  const places = await readPlaces(engine.store, journal.key);
  if (!row || !places) return;
  const stamp = await stampOf(engine, row, places);
  const state = isAsStored(journal, row, places) ? journal.state : await readRun(engine, row);
  writeCache(engine, places, stamp, viewRun(state, isInterrupted(row)));
}

/** The state that a driver has is what a reader would fold, unless it is ahead, behind, or has secrets unmasked. */
function isAsStored({ state, secrets, hasStaged }: Journal, { seq }: RunRow, places: RunPlaces): boolean {
  const hasSamePlaces = JSON.stringify(state.origin.places) === JSON.stringify(places);
  return state.position === seq && !hasStaged && secrets.size === 0 && hasSamePlaces;
}

/** All that the view depends on. */
async function stampOf({ store, program }: Engine, row: RunRow, places: RunPlaces): Promise<string> {
  // A restored store may reach the same length by other events, but not at the same time.
  const [last] = await store.events(row.key, row.seq - 1, row.seq);
  return JSON.stringify([program.build, places, row.seq, last, isInterrupted(row)]);
}

function readCache({ files }: Engine, path: string, stamp: string): RunView | undefined {
  try {
    const copy = JSON.parse(files.read(path)?.toString() ?? '{}');
    return copy.stamp === stamp ? copy.view : undefined;
  } catch {
    // A damaged cache is made again.
    return undefined;
  }
}

function writeCache({ files }: Engine, { dataDir }: RunPlaces, stamp: string, view: RunView): void {
  try {
    files.replace(join(dataDir, FILES.brief), JSON.stringify({ stamp, view: briefView(view) }), { flush: false });
    files.replace(join(dataDir, FILES.whole), JSON.stringify({ stamp, view }), { flush: false });
  } catch {
    // In a home that cannot be written to, each look folds the journal.
  }
}
