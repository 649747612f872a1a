import { isResting } from '../../run/agent-waits.ts';
import { awaitsChild } from '../../run/children.ts';
import { hasWork } from '../../run/next.ts';
import type { RunState } from '../../run/state.ts';
import { Conflict, type RunRow } from '../../store/store.ts';
import { Refusal } from '../../values/failure.ts';
import { runLabel, shortName } from '../../workflow/full-name.ts';
import { Journal, type JournalHome } from './journal.ts';

/** A run as users name it. */
export interface RunAddress {
  readonly name: string;
  /** The latest run by default. */
  readonly id?: string;
  /** Narrows the latest run to that of one project. */
  readonly project?: string;
  /** A child run, at any depth below that one. */
  readonly childId?: string;
}

export async function findRun(
  { store }: Pick<JournalHome, 'store'>,
  { name, id, project, childId }: RunAddress,
): Promise<RunRow> {
  const row = id === undefined ? (await store.listRuns({ name, project, limit: 1 }))[0] : await store.findRun(name, id);
  if (!row) {
    const what =
      id === undefined
        ? `the latest run data for DAG "${shortName(name)}"`
        : `run data for dag-run ID ${id} of DAG "${shortName(name)}"`;
    throw new Refusal('not-found', `failed to find ${what}`);
  }
  const found = childId === undefined ? row : await store.findDescendant(row.rootKey, childId);
  if (!found)
    throw new Refusal('not-found', `failed to find run data for sub dag-run ID ${childId} under ${runLabel(row)}`);
  return found;
}

/** The run's state, with its secrets masked. */
export async function readRun(home: JournalHome, row: RunRow): Promise<RunState> {
  return (await Journal.open(home, row)).state;
}

/** Whether the journal says that the run is running, but its process has died. Its steps may still be running. */
export function isInterrupted(row: RunRow): boolean {
  return row.isOrphaned === true;
}

/** The journals of a run and of each run above it, the root's last. */
export async function openLineage(home: JournalHome, key: string): Promise<[Journal, ...Journal[]]> {
  const lineage: Journal[] = [];
  for (let next: string | undefined = key; next; ) {
    const row = await home.store.run(next);
    if (!row) throw new Refusal('not-found', 'the run has been deleted');
    lineage.push(await Journal.open(home, row));
    next = row.parentKey;
  }
  return lineage as [Journal, ...Journal[]];
}

const MAX_RACES = 200;

/** Repeats a read-decide-commit while another process commits first. */
export async function retryOnConflict<T>(change: () => Promise<T>, maxRaces = MAX_RACES): Promise<T> {
  for (let race = 1; ; race += 1) {
    try {
      return await change();
    } catch (error) {
      if (!(error instanceof Conflict) || error.reason !== 'changed') throw error;
      if (race === maxRaces) throw new Refusal('conflict', 'the run changed each time that this was tried; try again');
    }
  }
}

/** `queued`: the run goes on because of this change. `none`: nothing more can run yet, or nothing is owed. */
export type Resumption = 'queued' | 'already-queued' | 'none';

/** After a change to a run, wakes the calling step in each ancestor, and queues the root run if it has work to do. */
export function stageResume(lineage: readonly [Journal, ...Journal[]], hasChanged: boolean): Resumption {
  let root = lineage[0];
  for (const parent of lineage.slice(1)) {
    const { id, parent: link } = root.state.origin;
    if (!link || parent.state.halt || !awaitsChild(parent.state, link.node, id)) {
      throw new Refusal('conflict', `child run ${id} is not waiting: its parent has been stopped or sent back`);
    }
    if (hasChanged) parent.stage({ type: 'child.decided', node: link.node, child: lineage[0].key, via: id });
    root = parent;
  }
  const { state } = root;
  if (isResting(state) && hasWork(state)) {
    root.stage({ type: 'run.queued' });
    return 'queued';
  }
  if (!hasChanged || isResting(state)) return 'none';
  return state.status === 'queued' ? 'already-queued' : 'queued';
}
