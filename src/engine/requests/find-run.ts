import type { RunState } from '../../run/state.ts';
import { Conflict, type RunRow } from '../../store/store.ts';
import { Refusal } from '../../values/failure.ts';
import type { Engine } from '../engine.ts';
import { Journal } from '../journal/journal.ts';

/** A run as users name it. */
export interface RunAddress {
  readonly name: string;
  /** The latest run by default. */
  readonly id?: string;
  /** A child run, at any depth below that one. */
  readonly childId?: string;
}

export async function findRun({ store }: Engine, { name, id, childId }: RunAddress): Promise<RunRow> {
  const row = id === undefined ? (await store.listRuns({ name, limit: 1 }))[0] : await store.findRun(name, id);
  if (!row) {
    const what =
      id === undefined ? `the latest run data for DAG "${name}"` : `run data for dag-run ID ${id} of DAG "${name}"`;
    throw new Refusal('not-found', `failed to find ${what}`);
  }
  const found = childId === undefined ? row : await store.findDescendant(row.rootKey, childId);
  if (!found)
    throw new Refusal('not-found', `failed to find run data for sub dag-run ID ${childId} under ${name}:${row.id}`);
  return found;
}

/** The run's state, with its secrets masked. */
export async function readRun({ store }: Engine, row: RunRow): Promise<RunState> {
  return (await Journal.open(store, row)).state;
}

/** The journal says that it runs, but the process that ran it has died. Its steps may well be running on. */
export function isInterrupted(row: RunRow): boolean {
  return row.isOrphaned === true;
}

/** The journals of a run and of each run above it, the root's last. */
export async function openLineage({ store }: Engine, key: string): Promise<[Journal, ...Journal[]]> {
  const lineage: Journal[] = [];
  for (let next: string | undefined = key; next; ) {
    const row = await store.run(next);
    if (!row) throw new Refusal('not-found', 'the run has been deleted');
    lineage.push(await Journal.open(store, row));
    next = row.parentKey;
  }
  return lineage as [Journal, ...Journal[]];
}

const MAX_RACES = 200;

/** Does a read-decide-commit again for as long as a rival gets its commit in first. */
export async function racing<T>(change: () => Promise<T>): Promise<T> {
  for (let race = 1; ; race += 1) {
    try {
      return await change();
    } catch (error) {
      if (!(error instanceof Conflict) || error.reason !== 'changed') throw error;
      if (race === MAX_RACES) throw new Refusal('conflict', 'the run changed each time that this was tried; try again');
    }
  }
}
