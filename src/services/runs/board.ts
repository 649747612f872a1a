import type { RunStatus } from '../../run/status.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import type { RunRow } from '../../store/store.ts';
import { type InboxEntry, listInbox, listLostLogins } from './inbox.ts';

export interface Board {
  readonly queued: readonly RunRow[];
  readonly running: readonly RunRow[];
  readonly review: readonly InboxEntry[];
  readonly lostLogins: readonly RunRow[];
  readonly done: readonly RunRow[];
  readonly failed: readonly RunRow[];
}

/** Everything that waits for a person, and the latest of each other kind. Each query reads only what it returns. */
export async function readBoard(engine: Engine, limit: number): Promise<Board> {
  const { store } = engine;
  const ended = async (...statuses: RunStatus[]): Promise<RunRow[]> => {
    const rows = (await Promise.all(statuses.map((status) => store.runTimes.finished(status, limit)))).flat();
    return rows.sort((a, b) => (b.endedAt ?? 0) - (a.endedAt ?? 0)).slice(0, limit);
  };
  // Queried in the order of a run's life, so that a run that changes status meanwhile is seen twice and not missed.
  return {
    queued: await store.listRuns({ statuses: ['queued'], limit }),
    running: await store.listRuns({ statuses: ['running'], limit }),
    review: await listInbox(engine),
    lostLogins: await listLostLogins(engine),
    done: await ended('succeeded', 'partially_succeeded'),
    failed: await ended('failed', 'aborted', 'rejected'),
  };
}
