import { isFinished } from '../../run/status.ts';
import { restsOnPullRequest } from '../../run/views/summary.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import type { RunRow } from '../../store/store.ts';
import { Refusal } from '../../values/failure.ts';
import { inboxOf } from './inbox.ts';

/** A burst of commits causes only one check. */
const MIN_PAUSE_MS = 100;
/** The store sends no notification when a process dies or a run is deleted, so it is also polled. */
const MAX_PAUSE_MS = 2000;

/** Yields at once, and again whenever the store may have changed, until the signal. */
export async function* storeChanges({ store, clock }: Engine, signal: AbortSignal): AsyncGenerator<void> {
  let changed = new AbortController();
  const wake = (): void => changed.abort();
  const unwatch = store.watch(wake);
  signal.addEventListener('abort', wake);
  try {
    while (!signal.aborted) {
      changed = new AbortController();
      yield;
      await clock.sleep(MIN_PAUSE_MS);
      await clock.sleep(MAX_PAUSE_MS, changed.signal);
    }
  } finally {
    unwatch();
    signal.removeEventListener('abort', wake);
  }
}

/** The run once it has finished or has stopped for a person or a pull request; nothing if the signal comes first. */
export async function untilResting(engine: Engine, key: string, signal: AbortSignal): Promise<RunRow | undefined> {
  for await (const _ of storeChanges(engine, signal)) {
    const row = await engine.store.run(key);
    if (!row) throw new Refusal('not-found', 'the run has been deleted');
    if (isFinished(row.status) || restsOnPullRequest(row)) return row;
    if (row.status === 'waiting' && (row.lostLogin || (await inboxOf(engine, row)).length > 0)) return row;
  }
  return undefined;
}

/** One stable key for each thing that a subscriber is told of: the run's end, every open round, and a lost login. */
export async function notificationKeys(engine: Engine, row: RunRow): Promise<string[]> {
  if (isFinished(row.status)) return [`${row.key} ${row.status} ${row.endedAt}`];
  const rounds = (await inboxOf(engine, row)).map(
    ({ run, task }) => `${run.key} ${task.node} ${task.round} ${task.openedAt}`,
  );
  return row.lostLogin ? [...rounds, `${row.key} ${row.lostLogin} ${row.endedAt}`] : rounds;
}
