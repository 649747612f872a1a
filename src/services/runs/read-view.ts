import { join } from 'node:path';
import { fetchFiles } from '../../cluster/files/fetch-files.ts';
import { type RunView, viewRun } from '../../run/views/run-view.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import { isInterrupted, readRun } from '../../runtime/journal/find-run.ts';
import type { Journal } from '../../runtime/journal/journal.ts';
import { readPlaces } from '../../runtime/journal/read-places.ts';
import type { RunRow } from '../../store/store.ts';
import { Refusal } from '../../values/failure.ts';
import { withLastActivity } from '../logs/last-activity.ts';

/** A shorter journal is folded before anyone would notice. */
const CACHED_FROM_EVENTS = 1000;

/**
 * The run as it is shown, with its secrets masked and its logs at hand. A long run's view is cached in a file until the
 * run next changes, which spares loading its workflow and folding its journal.
 */
export async function readView(engine: Engine, row: RunRow): Promise<RunView> {
  const { key, seq, status } = row;
  const places = await readPlaces(engine.store, key);
  if (!places) throw new Refusal('not-found', 'the run has been deleted');
  await fetchFiles(engine, { origin: { key, places }, status }, 'logs');
  const build = async (): Promise<RunView> => viewRun(await readRun(engine, row), isInterrupted(row));
  const withActivity = (view: RunView): RunView =>
    status === 'running' ? { ...view, steps: view.steps.map(withLastActivity) } : view;
  if (!isViewCached(row)) return withActivity(await build());
  // A restored store may reach the same length by other events, but not at the same time.
  const [last] = await engine.store.events(key, seq - 1, seq);
  const stamp = JSON.stringify([engine.program.build, places, seq, last, isInterrupted(row)]);
  return withActivity(await cached(engine, join(places.dataDir, 'view.json'), stamp, build));
}

export function isViewCached({ seq }: RunRow): boolean {
  return seq >= CACHED_FROM_EVENTS;
}

/** For a run that has just come to rest, so that even the first look at it is quick. */
export async function keepView(engine: Engine, { key, state }: Journal): Promise<void> {
  const row = state.position >= CACHED_FROM_EVENTS ? await engine.store.run(key) : undefined;
  if (row) await readView(engine, row);
}

/** `stamp` holds all that the view depends on. */
async function cached({ files }: Engine, path: string, stamp: string, build: () => Promise<RunView>): Promise<RunView> {
  try {
    const copy = JSON.parse(files.read(path)?.toString() ?? '{}');
    if (copy.stamp === stamp) return copy.view;
  } catch {
    // A damaged cache is made again.
  }
  const view = await build();
  try {
    files.replace(path, JSON.stringify({ stamp, view }), { flush: false });
  } catch {
    // In a home that cannot be written to, each look folds the journal.
  }
  return view;
}
