import { describeLandedChecks, type WorkspaceView } from '../../run/views/workspace-view.ts';

export function workspaceLines({
  repo,
  branch,
  branchState,
  baseName,
  base,
  forkedFrom,
  landed,
  pullRequest,
}: WorkspaceView): string[] {
  const branchLine = { held: `branch: ${branch}`, taken: `branch: ${branch}, which is yours now`, removed: [] }[
    branchState
  ];
  return [
    `workspace: ${repo}, from ${baseName} at ${base.slice(0, 12)}`,
    forkedFrom ? `forked: from round ${forkedFrom.round} of ${forkedFrom.id}` : [],
    branchLine,
    pullRequest ? `pull request: ${pullRequest.url} (${pullRequest.state})` : [],
    landed ? `landed: ${landed.commit.slice(0, 12)} on ${landed.onto}` : [],
    landed?.checked ? `checked: ${describeLandedChecks(landed.checked)}` : [],
  ].flat();
}
