import { checkedAmong, failureIn, lastPassedTree } from '../../../run/checks.ts';
import { detailsOf } from '../../../run/judgement.ts';
import type { Approval } from '../../../run/landing.ts';
import type { Revision } from '../../../run/workspace.ts';
import { upstreamOf } from '../../context/owned-run.ts';
import type { Work } from '../../context/work.ts';
import { runCommandChecks } from '../command-checks.ts';
import { Hooks, type Objection } from './hooks.ts';
import { isInWorkspace } from './owner.ts';
import { RunWorkspace } from './run-workspace.ts';

/** What would keep the work in this directory from landing, whatever its checks say. A hook may change files. */
export async function objectionsTo(work: Work, cwd: string): Promise<Objection[]> {
  const workspace = isInWorkspace(work.run, cwd) ? await RunWorkspace.of(work) : undefined;
  if (!workspace) return [];
  const { base, tree, secretFiles } = await workspace.current();
  if (secretFiles.length > 0) {
    const output = `These files hold a secret. Take it out, or delete them:\n${secretFiles.join('\n')}`;
    return [{ name: 'the search for secrets', output }];
  }
  const markers = await conflictMarkers(work, workspace, tree);
  if (markers.length > 0) return markers;
  const { treeOf } = await work.run.engine.privateCheckouts();
  if (tree === (await treeOf(workspace.directory.repo, base))) return [];
  const { objection } = await (await Hooks.open(work, workspace, base, false)).preCommit({ base, tree });
  return objection ? [objection] : [];
}

/** Why a tree that no person has seen as it is now cannot land. The workspace holds that tree. */
export async function objectionsAtLanding(
  work: Work,
  workspace: RunWorkspace,
  { tree }: Revision,
  approval?: Approval,
): Promise<Objection[]> {
  if (workspace.setupFailure) return [{ name: 'the set-up', output: workspace.setupFailure }];
  const markers = approval ? [] : await conflictMarkers(work, workspace, tree);
  return markers.length > 0 ? markers : failedCommands(work, tree);
}

/** The command checks of the steps before this one, unless they have passed on this very tree. */
async function failedCommands(work: Work, tree: string): Promise<Objection[]> {
  for (const node of checkedAmong(upstreamOf(work.state).before(work.node))) {
    if (lastPassedTree(node) === tree) continue;
    const failure = failureIn({ outcomes: await runCommandChecks(work, node, tree) });
    if (failure) return [{ name: failure.name, output: detailsOf(failure) }];
  }
  return [];
}

async function conflictMarkers(work: Work, workspace: RunWorkspace, tree: string): Promise<Objection[]> {
  const { withMarkers } = await work.run.engine.privateCheckouts();
  const files = await withMarkers(workspace.directory.repo, tree, [...workspace.facts.conflicts]);
  const output = `These files still have conflict markers:\n${files.join('\n')}`;
  return files.length > 0 ? [{ name: 'the search for conflict markers', output }] : [];
}
