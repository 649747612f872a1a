import type { BranchState, Workspace } from '../workspace.ts';

export interface WorkspaceView {
  readonly repo: string;
  readonly branch: string;
  readonly branchState: BranchState;
  /** The base as the user would write it, and the commit that the change now counts from. */
  readonly baseName: string;
  readonly base: string;
  /** The latest snapshot. */
  readonly tree: string;
  readonly forkedFrom?: { readonly id: string; readonly round: number };
  readonly landed?: { readonly commit: string; readonly onto: string };
}

export function viewWorkspace({ snapshot, forkedFrom, landed, ...workspace }: Workspace): WorkspaceView {
  const { branch, branchState, baseName } = workspace;
  // A URL may carry a token.
  const repo = workspace.repo.replace(/^(https?:\/\/)[^/]*@/, '$1');
  return {
    ...{ repo, branch, branchState, baseName, base: snapshot.base, tree: snapshot.tree },
    forkedFrom: forkedFrom && { id: forkedFrom.id, round: forkedFrom.round },
    landed: landed && { commit: landed.commit, onto: landed.onto },
  };
}

/** Where the work of a finished run is, in a sentence or two. Empty if there was none. */
export function describeWork({ landed, branch, branchState }: WorkspaceView): string {
  const landing = landed ? `Landed ${landed.commit.slice(0, 12)} on ${landed.onto}.` : 'Not landed.';
  if (branchState === 'removed') return landed ? landing : '';
  if (branchState === 'taken') return `${landing} The branch ${branch} was checked out or moved, and is left alone.`;
  return `${landing} ${landed ? 'What changed after the approval' : 'The work'} is on the branch ${branch}.`;
}
