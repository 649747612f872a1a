import type { RunEvent } from '../../run/events.ts';
import type { RunState } from '../../run/state.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import { storedDefinition } from '../../runtime/definition/definition.ts';
import { parseEvent } from '../../runtime/journal/event-text.ts';
import type { RunFilter, RunRow } from '../../store/store.ts';

export { findRun, isInterrupted, type RunAddress, readRun } from '../../runtime/journal/find-run.ts';
export { repositoryOfRun, resolveRunName } from '../../runtime/journal/run-names.ts';
export type { RunRow };

const EVENTS_PER_READ = 200;

/** Newest first. */
export function listRuns({ store }: Engine, filter: RunFilter): Promise<RunRow[]> {
  return store.listRuns(filter);
}

export async function latestRun({ store }: Engine, name: string): Promise<RunRow | undefined> {
  return (await store.listRuns({ name, limit: 1 }))[0];
}

export function runByKey({ store }: Engine, key: string): Promise<RunRow | undefined> {
  return store.run(key);
}

export function runById({ store }: Engine, name: string, id: string): Promise<RunRow | undefined> {
  return store.findRun(name, id);
}

/** The text of the workflow file that the run started from. */
export async function readSpec({ store }: Engine, { origin }: RunState): Promise<string> {
  return (await storedDefinition(store, origin.definition)).bundle.files[origin.file] ?? '';
}

/** The next page of the run's events after the sequence number `after`, with secrets masked. */
export async function readEvents({ store }: Engine, row: RunRow, after: number): Promise<RunEvent[]> {
  const texts = await store.events(row.key, after, Math.min(row.seq, after + EVENTS_PER_READ));
  return texts.map((text) => parseEvent(text, new Map()));
}

/** The keys of the runs whose artifacts a shared store has. */
export async function storedArtifacts(
  { store }: Engine,
  rows: readonly RunRow[],
): Promise<ReadonlySet<string> | undefined> {
  const keys = rows.filter((row) => row.artifactsDir).map((row) => row.key);
  return keys.length > 0 ? store.files?.withArtifacts(keys) : undefined;
}
