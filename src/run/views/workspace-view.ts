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
  readonly landed?: { readonly commit: string; readonly onto: string };
}

export function viewWorkspace({ repo, branch, branchState, baseName, snapshot, landed }: Workspace): WorkspaceView {
  const { base, tree } = snapshot;
  return {
    repo,
    branch,
    branchState,
    baseName,
    base,
    tree,
    landed: landed && { commit: landed.commit, onto: landed.onto },
  };
}
