import { AlreadyExists } from '../../values/failure.ts';
import type { Engine } from '../engine.ts';

const turns = new Map<string, Promise<unknown>>();

/** Creates a run unless its workflow has one in these states. Such requests to one process take turns. */
export function unlessLive<T>(
  { store }: Engine,
  name: string,
  statuses: readonly ('running' | 'queued')[],
  create: () => Promise<T>,
): Promise<T> {
  const turn = (turns.get(name) ?? Promise.resolve()).then(async () => {
    const live = (await store.runTimes.live(name)).find((row) => statuses.some((status) => status === row.status));
    if (!live) return create();
    const state = live.status === 'running' ? 'running' : 'in queue';
    throw new AlreadyExists(`DAG ${name} is already ${state} (singleton mode)`);
  });
  const over: Promise<unknown> = turn.catch(() => {}).then(() => turns.get(name) === over && turns.delete(name));
  turns.set(name, over);
  return turn;
}
