import { readdirSync } from 'node:fs';
import { statOf } from '../../cluster/files/local-files.ts';
import { thisSystem } from '../../process/operating-system.ts';
import type { RunState } from '../../run/state.ts';
import { isInOwnWorkspace } from '../../run/workspace.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import type { RunEnvironment } from '../../runtime/environment/environment.ts';
import { openEnvironment } from '../../runtime/environment/open-environment.ts';
import { Journal } from '../../runtime/journal/journal.ts';
import type { SqliteImport } from '../../store/postgres/import-sqlite.ts';
import type { RunRow, Store } from '../../store/store.ts';
import { Refusal } from '../../values/failure.ts';
import { migrateFiles } from './migrate-files.ts';

export interface RunMigration {
  readonly target: Engine;
  /** A snapshot, which may be changed. */
  readonly source: Store;
  readonly importer: SqliteImport;
  readonly scratch: string;
  warn(message: string): void;
}

/** Copies a run with its children: their files, and then all their rows at once. */
export async function migrateRun(migration: RunMigration, root: RunRow): Promise<void> {
  const { target, source, importer } = migration;
  const taken = new Refusal('conflict', 'the database has another run with its name and id, or with those of a child');
  if (await target.store.findRun(root.name, root.id)) throw taken;
  const keys = importer.family(root.key);
  const environments = new Map<string, RunEnvironment>();
  const bound = new Set<string>();

  for (const key of keys) {
    const journal = await journalOf(source, key);
    const { workflow, origin } = journal.state;
    const parent = environments.get(origin.parent?.key ?? '');
    // The files are searched for the run's secrets, which are read as they would be for a step.
    const environment =
      (parent ?? workflow.secrets.length > 0)
        ? await openEnvironment({ host: target.host }, journal, parent)
        : undefined;
    if (environment) environments.set(key, { ...environment, problem: environment.problem ?? parent?.problem });
    const isWhole = await migrateFiles(migration, journal, environments.get(key)?.problem === undefined);
    if (!isWhole || needsLocalFiles(journal.state)) bound.add(key).add(root.key);
  }

  for (const key of keys) await convertForSharedStore(migration, key, bound.has(key));
  if (await importer.copyFamily(root.key)) return;
  for (const key of keys) await importer.dropFiles(key);
  throw taken;
}

async function journalOf(source: Store, key: string): Promise<Journal> {
  return Journal.open({ ...thisSystem, store: source }, (await source.run(key)) as RunRow);
}

/** Whether a later step could miss files that only this machine has. */
function needsLocalFiles({ nodes, workflow, origin: { places } }: RunState): boolean {
  if (statOf(places.workDir)?.isDirectory() && readdirSync(places.workDir).length > 0) return true;
  return [...nodes.values()].some(
    ({ attempts, step }) =>
      attempts.length > 0 &&
      !isInOwnWorkspace(workflow, step) &&
      (step.workingDir || workflow.workingDir || places.defaultWorkingDir),
  );
}

/** Converts the run to its shared-store form: pinned to this machine's files, with its variables kept in the home. */
async function convertForSharedStore({ target, source }: RunMigration, key: string, isBound: boolean): Promise<void> {
  const pinned = await source.pinned(key);
  if (!pinned && !isBound) return;
  const journal = await journalOf(source, key);
  if (isBound && target.cluster) {
    journal.stage({ type: 'run.bound', filesystem: target.cluster.site.filesystem });
    await journal.commit();
  }
  if (!pinned) return;
  const names = target.cluster?.pins.write(journal, pinned);
  await source.commit([{ key, expectedSeq: journal.state.position, events: [], pinned: names }]);
}
