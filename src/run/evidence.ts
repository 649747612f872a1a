export interface EvidenceFile {
  /** Relative to the artifact directory. */
  readonly path: string;
  /** The content's hash, under which its copy is kept. Absent when the file is missing or could not be copied. */
  readonly blob?: string;
  readonly size?: number;
  /** The file holds a secret, which its copy does not. */
  readonly isMasked?: boolean;
  /** Why a file that is there has no copy. */
  readonly problem?: string;
}

/**
 * A git checkout's working tree, new files included. Submodules and nested repositories are directories of it, and each
 * repository's hooks and config are files below `.git`. Trees that 0.1.0 recorded have neither, and have no `start`.
 */
export interface EvidenceTree {
  /** The repository's root. */
  readonly checkout: string;
  /** Present if the checkout is on another machine than the review. */
  readonly filesystem?: string;
  readonly tree: string;
  /** The commit that was checked out; absent before the first one. */
  readonly head?: string;
  /** The commit that was checked out when the first agent began; absent if there was none yet. */
  readonly base?: string;
  /** The branch that was checked out; absent on a detached HEAD, and in trees that 0.1.0 recorded. */
  readonly branch?: string;
  /** When the first agent began, by the clock of the checkout's machine. */
  readonly startedAt?: number;
  /** The tree before the first agent began. Absent if that is not known, as in trees that 0.1.0 recorded. */
  readonly before?: string;
  /** The tree that the agents' change counts from: `before`, with what has come from a base branch since. */
  readonly start?: string;
  /** `start` without the edits that were uncommitted when the first agent began. Absent if there were none. */
  readonly committed?: string;
  /** Present after a rebase on a base branch, or a merge from one. */
  readonly upstream?: BaseBranchUpdate;
  /** Maps an earlier round's tree to that tree plus what has come from a base branch since. */
  readonly carried?: Readonly<Record<string, string>>;
  /** The commits that were made since the first agent began, newest first. */
  readonly commits?: Sample<Commit>;
  readonly flagged?: Partial<Record<FileFlag, Sample<string>>>;
  /** On a shared store: the files whose content stays on its machine. */
  readonly withheld?: readonly string[];
}

/** The newest commit that the work has taken from a base branch, and how many it has taken. */
export interface BaseBranchUpdate {
  readonly branch: string;
  readonly commit: string;
  readonly count: number;
}

export interface Commit {
  readonly hash: string;
  readonly author: string;
  readonly subject: string;
}

/** The first items of a list that may be long. */
export interface Sample<T> {
  readonly count: number;
  readonly first: readonly T[];
}

/** Why a reviewer is told about a file. These names are stored with runs. */
export type FileFlag =
  | 'secret'
  | 'secretInCommit'
  | 'secretInName'
  | 'onlyInCommit'
  | 'gitSetting'
  | 'staged'
  | 'large'
  | 'worktree'
  | 'lessonEdit'
  | 'byOthers'
  | 'byProduct'
  | 'earlier';

/** How a checkout differs from its recorded tree. */
export interface CheckoutDrift {
  readonly checkout: string;
  /** The directory is missing, or is no longer a checkout. */
  readonly isGone?: boolean;
  /** The checkout's current tree, unless it is gone. */
  readonly tree?: string;
  /** The files that differ. Empty if none does, or if the recorded tree can no longer be read. */
  readonly paths: readonly string[];
  /** Present if another branch is checked out. A side is absent for a detached HEAD. */
  readonly branch?: { readonly was?: string; readonly now?: string };
}

/** What a reviewer was shown in one round. Later edits do not change it. */
export interface Evidence {
  readonly files: readonly EvidenceFile[];
  readonly trees: readonly EvidenceTree[];
  /** Directories that an agent worked in, and that are in no git checkout. */
  readonly unrecorded?: readonly string[];
  /** What could not be recorded, and why. */
  readonly problems?: readonly string[];
}

/** The tree to diff against to show the change since an earlier round, leaving out what a base branch brought. */
export function sinceRound(at: EvidenceTree, earlier: EvidenceTree): string {
  return at.carried?.[earlier.tree] ?? earlier.tree;
}

/** Whether the evidence covers every file that the agents may have changed. Only then is "nothing changed" known. */
export function isComplete({ problems, unrecorded, trees }: Evidence): boolean {
  return !problems?.length && !unrecorded?.length && trees.every(({ flagged }) => !flagged?.worktree);
}

export function commitsOf({ trees }: Evidence): (Commit & { readonly checkout: string })[] {
  return trees.flatMap(({ checkout, commits }) => commits?.first.map((commit) => ({ checkout, ...commit })) ?? []);
}

export function treesOf(rounds: readonly { readonly evidence: Evidence }[]): EvidenceTree[] {
  return rounds.flatMap(({ evidence }) => evidence.trees);
}

export interface ChangedFile {
  readonly path: string;
  readonly change: 'added' | 'modified' | 'deleted' | 'renamed';
  /** Where a renamed file was. */
  readonly previousPath?: string;
}

export const MAX_LISTED_FILES = 200;

/** What changed in a git checkout during one attempt of a coding agent. */
export interface FileChanges {
  readonly count: number;
  /** The first of them, if there are many. */
  readonly files: readonly ChangedFile[];
}
