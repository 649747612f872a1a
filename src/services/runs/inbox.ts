import { isFinished } from '../../run/status.ts';
import type { OpenTask } from '../../run/views/summary.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import type { RunRow } from '../../store/store.ts';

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

/** The runs that wait for a person to log a coding agent in, oldest first. */
export async function listLostLogins({ store }: Engine): Promise<RunRow[]> {
  const rows = await store.listRuns({ statuses: ['waiting', 'running'], isOldestFirst: true });
  return rows.filter(({ lostLogin }) => lostLogin);
}

/** What waits for a person in one run and in the runs below it. */
export async function inboxOf(engine: Engine, run: RunRow): Promise<Omit<InboxEntry, 'root'>[]> {
  const entries = run.openTasks.map((task) => ({ task, run }));
  if (isFinished(run.status)) return entries;
  for (const child of await engine.store.listRuns({ parentKey: run.key, statuses: ['running', 'waiting'] })) {
    entries.push(...(await inboxOf(engine, child)));
  }
  return entries;
}
