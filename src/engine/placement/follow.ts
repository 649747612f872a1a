import { setTimeout as sleep } from 'node:timers/promises';
import type { RunRow } from '../../store/store.ts';
import { Failure, Refusal } from '../../values/failure.ts';
import type { Engine } from '../engine.ts';

/** The death of a worker commits nothing. */
const POLL_MS = 1000;

interface Follower {
  /** Is shown the run as it stands meanwhile, and ends the wait by returning true. */
  readonly look?: (row: RunRow) => Promise<boolean>;
  readonly isOver?: () => boolean;
}

/** Waits for a run that another process drives to come to rest, also through an outage of the store. */
export async function followRun({ store }: Engine, key: string, { look, isOver }: Follower): Promise<void> {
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
      await sleep(POLL_MS, undefined, { signal: news.signal }).catch(() => {});
    }
  } finally {
    unwatch();
  }
}
