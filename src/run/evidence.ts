export interface EvidenceFile {
  /** Relative to the artifact directory. */
  readonly path: string;
  /** The content's hash, under which its copy is kept. Absent when the file is missing or could not be copied. */
  readonly blob?: string;
  readonly size?: number;
  /** Why a file that is there has no copy. */
  readonly problem?: string;
}

/** A git checkout's working tree, new files included. */
export interface EvidenceTree {
  /** The repository's root. */
  readonly checkout: string;
  readonly tree: string;
  /** The commit that was checked out; absent before the first one. */
  readonly head?: string;
  /** The commit that was checked out when the first agent began; absent if there was none yet. */
  readonly base?: string;
  /** On a shared store: the files whose content stays on its machine. */
  readonly withheld?: readonly string[];
}

/** What a reviewer was shown in one round. Later edits do not change it. */
export interface Evidence {
  readonly files: readonly EvidenceFile[];
  readonly trees: readonly EvidenceTree[];
  /** What could not be recorded, and why. */
  readonly problems?: readonly string[];
}

export interface ChangedFile {
  readonly path: string;
  readonly change: 'added' | 'modified' | 'deleted' | 'renamed';
  /** Where a renamed file was. */
  readonly previousPath?: string;
}

/** What changed in a git checkout during one attempt of a coding agent. */
export interface FileChanges {
  readonly count: number;
  /** The first of them, if there are many. */
  readonly files: readonly ChangedFile[];
}
