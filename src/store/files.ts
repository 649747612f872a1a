import type { Deletion, DeletionMark } from './deletions.ts';

export const AREAS = ['logs', 'artifacts', 'evidence'] as const;
export type Area = (typeof AREAS)[number];

/** Appended to an area's directory name, to name the file that holds its `FileBatch.holder`. */
export const HOLDER_SUFFIX = '.holder';

/** The maximum size of a chunk. */
export const CHUNK_BYTES = 512 * 1024;

export interface StoredFile {
  readonly area: Area;
  /** Relative to the area's directory. */
  readonly path: string;
  /** `withheld`: only the machine that wrote it has it. `removed`: it was stored once, and a step has deleted it. */
  readonly kind: 'file' | 'directory' | 'withheld' | 'removed';
  /** Identifies its chunks. A log keeps its version as it grows, and any other change makes a new one. */
  readonly version: string;
  readonly size: number;
  readonly mode: number;
  readonly modifiedAt: number;
  /** Why it is withheld, or why the rest of a log is. */
  readonly problem?: string;
}

export interface Chunk {
  readonly version: string;
  readonly at: number;
  readonly bytes: Buffer;
}

export interface FileBatch {
  /** Identifies the disk that has the run's original files, rather than copies. */
  readonly holder: string;
  readonly chunks: readonly Chunk[];
  readonly files: readonly StoredFile[];
  /** The versions whose chunks are to be deleted. */
  readonly dropped: readonly string[];
}

export interface FileFilter {
  /** Relative to the area. By default, all of it. */
  readonly paths?: readonly string[];
  /** Leaves out the files that are empty. One that was withheld may not be. */
  readonly skipsEmpty?: boolean;
}

/** The logs, artifacts and evidence of runs, in a store that machines share. */
export interface FileStore {
  /** Writes atomically. Throws a `Conflict` if the run has been deleted, or claimed again since `epoch`. */
  write(key: string, epoch: number, batch: FileBatch): Promise<void>;
  /** Adds at most a chunk to the run's own log, which any process may write to. */
  append(key: string, path: string, bytes: Buffer): Promise<void>;
  holder(key: string): Promise<string | undefined>;
  list(key: string, area: Area, filter?: FileFilter): Promise<StoredFile[]>;
  /** Reads a range of bytes. It returns fewer if the version has been replaced. */
  read(key: string, version: string, from: number, to: number): Promise<Buffer>;
  withArtifacts(keys: readonly string[]): Promise<Set<string>>;
  /** The next page of deletions, in order. */
  deletionsAfter(mark: DeletionMark): Promise<Deletion[]>;
}

export const fileTables = ['files', 'file_chunks', 'file_holders'] as const;

export interface FileTables {
  files: Omit<StoredFile, 'modifiedAt' | 'problem'> & { run_key: string; modified_at: number; problem: string | null };
  /** The body is in base 64. */
  file_chunks: { run_key: string; version: string; at: number; size: number; body: string };
  file_holders: { run_key: string; token: string };
}
