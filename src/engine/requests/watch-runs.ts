import { setTimeout as sleep } from 'node:timers/promises';
import { isFinished } from '../../run/status.ts';
import type { RunRow } from '../../store/store.ts';
import { Refusal } from '../../values/failure.ts';
import type { Engine } from '../engine.ts';
import { inboxOf } from './inbox.ts';

/** A burst of commits costs one look. */
const LEAST_PAUSE_MS = 100;
/** A process that dies, or a run that is deleted, tells nobody. */
const MOST_PAUSE_MS = 2000;

/** Yields at once, and again whenever the store may have changed, until the signal. */
export async function* storeChanges({ store }: Engine, signal: AbortSignal): AsyncGenerator<void> {
  let changed = new AbortController();
  const wake = (): void => changed.abort();
  const unwatch = store.watch(wake);
  signal.addEventListener('abort', wake);
  try {
    while (!signal.aborted) {
      changed = new AbortController();
      yield;
      await sleep(LEAST_PAUSE_MS);
      await sleep(MOST_PAUSE_MS, undefined, { signal: changed.signal }).catch(() => {});
    }
  } finally {
    unwatch();
    signal.removeEventListener('abort', wake);
  }
}

/** The run once it has finished or has stopped for a person; nothing if the signal comes first. */
export async function untilResting(engine: Engine, key: string, signal: AbortSignal): Promise<RunRow | undefined> {
  for await (const _ of storeChanges(engine, signal)) {
    const row = await engine.store.run(key);
    if (!row) throw new Refusal('not-found', 'the run has been deleted');
    if (isFinished(row.status) || (row.status === 'waiting' && (await inboxOf(engine, row)).length > 0)) return row;
  }
  return undefined;
}

/** A name for each thing about a run that someone would want to be told of: its end, and every open round. */
export async function newsOf(engine: Engine, row: RunRow): Promise<string[]> {
  if (isFinished(row.status)) return [`${row.key} ${row.status} ${row.endedAt}`];
  return (await inboxOf(engine, row)).map(({ run, task }) => `${run.key} ${task.node} ${task.round} ${task.openedAt}`);
}
