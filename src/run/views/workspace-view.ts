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
  const { repo, branch, branchState, baseName } = workspace;
  return {
    ...{ repo, branch, branchState, baseName, base: snapshot.base, tree: snapshot.tree },
    forkedFrom: forkedFrom && { id: forkedFrom.id, round: forkedFrom.round },
    landed: landed && { commit: landed.commit, onto: landed.onto },
  };
}
