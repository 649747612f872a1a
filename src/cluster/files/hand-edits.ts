import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Engine } from '../../runtime/context/engine.ts';
import type { Journal } from '../../runtime/journal/journal.ts';
import { handEditsIn } from '../../runtime/steps/workspace/run-workspace.ts';
import type { FileStore } from '../../store/files.ts';
import { Conflict } from '../../store/store.ts';
import { Refusal } from '../../values/failure.ts';
import { SecretSearch } from '../../workspace/storage/secret-search.ts';
import { Batcher } from './batcher.ts';
import { LIMITS } from './limits.ts';
import { Pusher } from './push.ts';

/**
 * Snapshots what a person has edited in this home's directory of a waiting run, and stages the fact. The worker that
 * carries the run on has a directory of its own, and would never see those edits.
 */
export async function stageHandEdits(engine: Engine, store: FileStore, journal: Journal): Promise<void> {
  const { workspace, origin, status } = journal.state;
  if (!workspace || status !== 'waiting') return;
  const { snapshot } = workspace;
  const { WorkspaceDirectory } = await engine.privateCheckouts();
  const signal = new AbortController().signal;
  const directory = new WorkspaceDirectory({ ...origin.places, origin: workspace, signal });
  await directory.exclusively(async () => {
    if (!(await directory.holds(snapshot))) return;
    const reading = await directory.read(snapshot, journal.secrets);
    const { tree } = reading;
    if (tree === snapshot.tree) return;
    await directory.store(snapshot.tree, tree, new Map());
    const problem = await pushPacks(engine, store, journal, directory.snapshots);
    if (problem)
      throw new Refusal('conflict', `the edits in ${directory.layout.checkout} cannot reach a worker: ${problem}`);
    const handEdits = handEditsIn(reading);
    journal.stage({ type: 'workspace.saved', tree, directory: reading.directory, after: snapshot.version, handEdits });
  });
}

/** Returns why the store would not take one. This home does not become the holder of the run's other files. */
async function pushPacks(engine: Engine, store: FileStore, journal: Journal, dir: string): Promise<string | undefined> {
  const { key, state } = journal;
  const row = await engine.store.run(key);
  if (row?.status !== 'waiting') throw new Conflict(key, 'changed');
  const batcher = new Batcher(store, { key, epoch: row.epoch, holder: (await store.holder(key)) ?? 'nobody' });
  await batcher.load();
  const paths = readdirSync(join(dir, 'pack'))
    .filter((name) => /^pack-\w+\.(pack|idx)$/.test(name))
    .map((name) => `snapshots/pack/${name}`)
    .filter((path) => !batcher.known.evidence.has(path));
  const options = { run: state.origin, limits: LIMITS, secrets: new SecretSearch(journal.secrets), report(): void {} };
  await new Pusher(batcher, options).push('evidence', paths);
  const problem = paths.map((path) => batcher.known.evidence.get(path)?.problem).find(Boolean);
  if (!problem) await batcher.sendIfAny();
  return problem;
}
