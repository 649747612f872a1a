import type { BoundTree } from '../../../run/events.ts';
import type { CheckoutDrift, Evidence } from '../../../run/evidence.ts';
import type { RunState } from '../../../run/state.ts';
import { WORKSPACE } from '../../../run/workspace.ts';
import { Failure } from '../../../values/failure.ts';
import type { TreeRequest } from '../../../workspace/evidence/record-tree.ts';
import type { Engine } from '../../context/engine.ts';
import type { Work } from '../../context/work.ts';
import { readRun } from '../../journal/find-run.ts';
import { RunWorkspace } from './run-workspace.ts';

/** Adds the workspace to a round's evidence. Unlike the rest it must be recorded, since it is what an approval lands. */
export async function withWorkspace(work: Work, request: TreeRequest, evidence: Evidence): Promise<Evidence> {
  const workspace = await RunWorkspace.of(work);
  if (!workspace) return evidence;
  const { base, tree, secretFiles, byProducts, unreadable } = await workspace.current();
  const { branch, handEdits, lessons } = workspace.facts;
  const { repo } = await workspace.refs();
  const shown = { repo, snapshots: workspace.directory.snapshots, base, tree, branch, handEdits, byProducts };
  const recorded = await (await work.run.engine.privateCheckouts()).recordRevision(request, {
    ...shown,
    lessons: lessons.written,
  });
  const leftOut = [...secretFiles.map((path) => `${path} holds a secret`), ...unreadable];
  const problems = [...(evidence.problems ?? []), ...leftOut.map((why) => `${why}, so it is left out of the change`)];
  return { ...evidence, trees: [recorded, ...evidence.trees], ...(problems.length > 0 && { problems }) };
}

/** How the workspace differs from a tree that was shown. Without a directory here, its last snapshot stands in. */
export async function workspaceDrift(
  engine: Engine,
  state: RunState,
  shown: BoundTree,
  signal = new AbortController().signal,
): Promise<CheckoutDrift | undefined> {
  const { workspace, origin } = state;
  if (!workspace) {
    const parent = origin.parent && (await engine.store.run(origin.parent.key));
    if (!parent) throw new Failure('the run that holds the workspace is gone');
    return workspaceDrift(engine, await readRun(engine, parent), shown, signal);
  }
  const { WorkspaceDirectory } = await engine.privateCheckouts();
  const directory = new WorkspaceDirectory({ ...origin.places, origin: workspace, signal });
  return directory.exclusively(async () => {
    const isHere = await directory.holds(workspace.snapshot);
    const { tree } = isHere ? await directory.read(workspace.snapshot) : workspace.snapshot;
    if (tree === shown.tree) return undefined;
    const files = isHere ? await directory.filesChanged(shown.tree, tree) : [];
    return { checkout: WORKSPACE, tree, paths: files.map(({ path }) => path) };
  });
}
