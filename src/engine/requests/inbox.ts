import type { OpenTask } from '../../run/summary.ts';
import type { RunRow } from '../../store/store.ts';
import type { Engine } from '../engine.ts';

export interface InboxEntry {
  readonly task: OpenTask;
  readonly run: RunRow;
  /** The run itself, unless that is a child. */
  readonly root: RunRow;
}

/** Everything that waits for a person, however old, oldest first. */
export async function listInbox({ store }: Engine): Promise<InboxEntry[]> {
  const entries: InboxEntry[] = [];
  for (const run of await store.listAwaitingDecision()) {
    const root = (run.parentKey && (await store.run(run.rootKey))) || run;
    for (const task of run.openTasks) entries.push({ task, run, root });
  }
  return entries.sort((a, b) => a.task.openedAt - b.task.openedAt);
}
