// What a forge says of a pull request at one moment. It is never stored.

export interface PullRequestState {
  readonly number: number;
  readonly url: string;
  readonly state: 'open' | 'merged' | 'closed';
  readonly description: string;
  /** The commits at the tip of its branch, and of the branch that it goes into. */
  readonly head: string;
  readonly base: string;
  /** The forge cannot merge it as it is. Only git can tell whether a conflict is why. */
  readonly isUnmergeable: boolean;
  readonly mergeCommit?: string;
}

export interface ReviewComment {
  /** Unique among all the feedback on one pull request. */
  readonly id: string;
  readonly author: string;
  readonly text: string;
  readonly path?: string;
  readonly line?: number;
  /** The part of the diff that ends at that line. */
  readonly hunk?: string;
}

export interface CiResult {
  /** Unique among all the feedback on one pull request. A job that is run again gets a new one. */
  readonly id: string;
  readonly name: string;
  readonly outcome: 'pending' | 'passed' | 'failed';
  readonly summary?: string;
  readonly url?: string;
  /** The forge's own id for the job, if it keeps a log of it. */
  readonly job?: number;
}

export interface PullRequestReading extends PullRequestState {
  /** Only those of people with write access, and of the bots that were named. */
  readonly comments: readonly ReviewComment[];
  /** Whose comments are left out. */
  readonly outsiders: readonly string[];
  /** Of the head commit. */
  readonly ci: readonly CiResult[];
}
