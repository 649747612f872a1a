import type { Engine } from '../../runtime/context/engine.ts';
import type { RunRow } from '../../store/store.ts';
import { Failure, Refusal } from '../../values/failure.ts';

/** The run is polled as well as watched, since a worker's death commits nothing. */
const POLL_MS = 1000;

interface Follower {
  /** Called with the run's row on each poll. Returning true ends the wait. */
  readonly look?: (row: RunRow) => Promise<boolean>;
  readonly isOver?: () => boolean;
}

/** Waits for a run that another process drives to come to rest, also through an outage of the store. */
export async function followRun({ store, clock }: Engine, key: string, { look, isOver }: Follower): Promise<void> {
  let news = new AbortController();
  const unwatch = store.watch((commit) => (!commit || (commit.runs.has(key) && !commit.isRoutine)) && news.abort());
  try {
    while (!isOver?.()) {
      news = new AbortController();
      try {
        const row = await store.run(key);
        if (!row) throw new Refusal('not-found', 'the run has been deleted');
        if ((row.status !== 'queued' && row.status !== 'running') || (await look?.(row))) return;
      } catch (error) {
        if (!(error instanceof Failure && error.cause !== undefined)) throw error;
      }
      await clock.sleep(POLL_MS, news.signal);
    }
  } finally {
    unwatch();
  }
}
