import type { Timed } from './events.ts';
import type { Revision, Workspace } from './workspace.ts';

// A run has at most one pull request. Each approved round adds a commit to its branch, which is never forced.

export interface OpenedPullRequest {
  readonly number: number;
  readonly url: string;
  /** The git remote that has its branch. */
  readonly remote: string;
  /** Whose comments count although they have no write access. */
  readonly bots: readonly string[];
}

export interface PullRequest extends OpenedPullRequest {
  state: 'open' | 'merged' | 'closed';
  /** The ids of the feedback that has gone to the agent. */
  readonly given: Set<string>;
  /** How many times the work has gone back since a person's comment last sent it. */
  unattendedReturns: number;
}

/** The commit that one round added. `base` and `tree` are the round's, from before any rebase. */
export interface Push extends Revision {
  readonly commit: string;
  readonly parents: readonly string[];
}

/** The workspace holds the pull request at `head`, merged with the commit `base` of the branch that it goes into. */
export interface Merging {
  readonly head: string;
  readonly base: string;
}

/** What goes with a return of the work that the pull request caused. */
export interface GivenFeedback {
  readonly ids: readonly string[];
  readonly isFromPerson: boolean;
  readonly merging?: Merging;
}

export type PullRequestFact =
  | ({ readonly type: 'pull-request.pushed' } & Push)
  | ({ readonly type: 'pull-request.opened' } & OpenedPullRequest)
  /** `commit` is the merge's, and `landed` the pushed commit that it holds, if that is the latest. */
  | {
      readonly type: 'pull-request.changed';
      readonly status: PullRequest['state'];
      readonly commit?: string;
      readonly onto: string;
      readonly landed?: string;
    };

export function applyPullRequestFact(workspace: Workspace, event: Timed<PullRequestFact>): void {
  if (event.type === 'pull-request.pushed') {
    workspace.pushes = [...(workspace.pushes ?? []), event];
    workspace.merging = undefined;
  } else if (event.type === 'pull-request.opened') {
    const { number, url, remote, bots } = event;
    workspace.pullRequest = { number, url, remote, bots, state: 'open', given: new Set(), unattendedReturns: 0 };
  } else if (workspace.pullRequest) {
    workspace.pullRequest.state = event.status;
    const landing = workspace.landings.find(({ commit }) => commit === event.landed);
    if (landing) workspace.landed = { ...landing, commit: event.commit ?? landing.commit, onto: event.onto };
  }
}

export function noteGiven(workspace: Workspace, { ids, isFromPerson, merging }: GivenFeedback): void {
  const { pullRequest } = workspace;
  if (!pullRequest) return;
  for (const id of ids) pullRequest.given.add(id);
  pullRequest.unattendedReturns = isFromPerson ? 0 : pullRequest.unattendedReturns + 1;
  workspace.merging = merging;
}

/** A round's files as a change to the pull request's branch, and a commit of the base that they have merged. */
export interface Addition extends Revision {
  readonly merged?: string;
}

/** What a round adds to the pull request. Nothing if it has been pushed. */
export function additionOf({ pushes, merging }: Workspace, { base, tree }: Revision): Addition | undefined {
  const last = pushes?.at(-1);
  if (last?.base === base && last.tree === tree) return undefined;
  if (merging?.base === base) return { base: merging.head, tree, merged: base };
  // The files were edited on after the push, so they hold its commit though they still count from its parent.
  return { base: last?.parents.includes(base) ? last.commit : base, tree };
}
