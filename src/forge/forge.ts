import type { CiResult, PullRequestState, ReviewComment } from '../run/pull-request-reading.ts';

export interface Issue {
  readonly number: number;
  readonly title: string;
  readonly body: string;
  readonly url: string;
  readonly isOpen: boolean;
}

export interface NewPullRequest {
  readonly head: string;
  readonly base: string;
  readonly title: string;
  readonly body: string;
}

/** One repository on GitHub, Gitea or Forgejo. `open-forge.ts` makes one. Every method fails with a `Failure`. */
export interface Forge {
  /** Fails unless the login may push to the repository. */
  checkAccess(): Promise<void>;
  issue(number: number): Promise<Issue>;
  /** The open issues that have the label, oldest first. */
  issues(label: string): Promise<Issue[]>;
  /** The pull requests from this branch of the repository itself, in any state. Those made before `since` may be left out. */
  pullRequestsFrom(branch: string, since: number): Promise<PullRequestState[]>;
  openPullRequest(request: NewPullRequest): Promise<PullRequestState>;
  describe(number: number, description: string): Promise<void>;
  pullRequest(number: number): Promise<PullRequestState>;
  /** Everybody's, less drafts, dismissed reviews and the text of an approval. */
  comments(number: number): Promise<ReviewComment[]>;
  ciResults(commit: string): Promise<CiResult[]>;
  /** The end of a failed job's log, if the forge has it. */
  logOf(commit: string, result: CiResult): Promise<string | undefined>;
  canWrite(user: string): Promise<boolean>;
}
