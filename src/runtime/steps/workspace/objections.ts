import type { Approval } from '../../../run/landing.ts';
import type { Revision } from '../../../run/workspace.ts';
import type { Work } from '../../context/work.ts';
import type { Objection } from './hooks.ts';
import type { RunWorkspace } from './run-workspace.ts';

/** Why a tree that no person has seen as it is now cannot land. The workspace holds that tree. */
export async function objectionsAtLanding(
  work: Work,
  workspace: RunWorkspace,
  { tree }: Revision,
  approval?: Approval,
): Promise<Objection[]> {
  if (workspace.setupFailure) return [{ name: 'the set-up', output: workspace.setupFailure }];
  return approval ? [] : conflictMarkers(work, workspace, tree);
}

async function conflictMarkers(work: Work, workspace: RunWorkspace, tree: string): Promise<Objection[]> {
  const { withMarkers } = await work.run.engine.privateCheckouts();
  const files = await withMarkers(workspace.directory.repo, tree, [...workspace.facts.conflicts]);
  const output = `These files still have conflict markers:\n${files.join('\n')}`;
  return files.length > 0 ? [{ name: 'the search for conflict markers', output }] : [];
}
