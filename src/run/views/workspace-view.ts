import type { PullRequest } from '../pull-request.ts';
import type { BranchState, LandingChecks, Workspace } from '../workspace.ts';

/** The command checks that the landing judged its commit by, and that commit's parent. */
export interface LandedChecks {
  readonly base: string;
  readonly passed: string[];
  /** They fail, and a person has let that stand. */
  readonly accepted: string[];
}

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
  readonly landed?: { readonly commit: string; readonly onto: string; readonly checked?: LandedChecks };
  readonly pullRequest?: Readonly<Pick<PullRequest, 'number' | 'url' | 'state'>>;
}

export function viewWorkspace({ snapshot, forkedFrom, landed, pullRequest, ...workspace }: Workspace): WorkspaceView {
  const { branch, branchState, baseName } = workspace;
  // A URL may carry a token.
  const repo = workspace.repo.replace(/^(https?:\/\/)[^/]*@/, '$1');
  return {
    ...{ repo, branch, branchState, baseName, base: snapshot.base, tree: snapshot.tree },
    forkedFrom: forkedFrom && { id: forkedFrom.id, round: forkedFrom.round },
    landed: landed && {
      commit: landed.commit,
      onto: landed.onto,
      // The commit of a pull request's merge is the forge's, and no check here ran on it.
      checked: pullRequest ? undefined : checksOf(landed.tree, workspace.landingChecks),
    },
    pullRequest: pullRequest && { number: pullRequest.number, url: pullRequest.url, state: pullRequest.state },
  };
}

function checksOf(tree: string, checks: LandingChecks | undefined): LandedChecks | undefined {
  if (checks?.tree !== tree) return undefined;
  const names = (hasPassed: boolean): string[] =>
    checks.outcomes.filter(({ passed }) => passed === hasPassed).map(({ name }) => name);
  return { base: checks.base, passed: names(true), accepted: names(false) };
}

/** Such as `on top of 3f9a1c07be42, where npm test passed`. */
export function describeLandedChecks({ base, passed, accepted }: LandedChecks): string {
  const results = [...passed.map((name) => `${name} passed`), ...accepted.map((name) => `${name} failed as accepted`)];
  return `on top of ${base.slice(0, 12)}, where ${results.join(', and ')}`;
}

/** Where the work of a finished run is, in a sentence or two. Empty if there was none. */
export function describeWork({ landed, branch, branchState, pullRequest }: WorkspaceView): string {
  const outcome = landed ? `Landed ${landed.commit.slice(0, 12)} on ${landed.onto}.` : 'Not landed.';
  const landing = pullRequest ? `${outcome} ${pullRequest.url} is ${pullRequest.state}.` : outcome;
  if (branchState === 'removed') return landed ? landing : '';
  if (branchState === 'taken') return `${landing} The branch ${branch} was checked out or moved, and is left alone.`;
  return `${landing} ${landed ? 'What changed after the approval' : 'The work'} is on the branch ${branch}.`;
}
