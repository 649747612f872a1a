import { fetchFiles, fetchWrittenLogs } from '../../cluster/files/fetch-files.ts';
import type { RunPlaces } from '../../run/events.ts';
import type { RunView } from '../../run/views/run-view.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import { readPlaces } from '../../runtime/journal/read-places.ts';
import type { RunRow } from '../../store/store.ts';
import { Refusal } from '../../values/failure.ts';
import { withLastActivity } from '../logs/last-activity.ts';
import { viewThroughCache } from './view-cache.ts';

/** The run as it is shown, with its secrets masked. Every log that it names is on this machine. */
export async function readView(engine: Engine, row: RunRow): Promise<RunView> {
  const places = await placesOf(engine, row);
  await fetchFiles(engine, { origin: { key: row.key, places }, status: row.status }, 'logs');
  return withActivity(await viewThroughCache(engine, row, places, 'whole'));
}

/** As much of the view, and of the logs, as it takes to print the run. See `briefView` and `fetchWrittenLogs`. */
export async function readBriefView(engine: Engine, row: RunRow): Promise<{ view: RunView; writtenLogs?: string[] }> {
  const places = await placesOf(engine, row);
  const writtenLogs = await fetchWrittenLogs(engine, { origin: { key: row.key, places }, status: row.status });
  return { view: withActivity(await viewThroughCache(engine, row, places, 'brief')), writtenLogs };
}

async function placesOf({ store }: Engine, { key }: RunRow): Promise<RunPlaces> {
  const places = await readPlaces(store, key);
  if (!places) throw new Refusal('not-found', 'the run has been deleted');
  return places;
}

function withActivity(view: RunView): RunView {
  const isAtWork = view.status === 'running' || view.status === 'interrupted';
  return isAtWork ? { ...view, steps: view.steps.map(withLastActivity) } : view;
}
