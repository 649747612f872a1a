import { WORKSPACE } from '../../run/workspace.ts';
import type { Hunk } from '../../workspace/diff/hunks.ts';
import type { LineComment } from './comments/line-comments.ts';

/** The position of a commented line in a later round. */
export interface LinePosition {
  /** Absent when the file no longer has a matching line. */
  readonly line?: number;
  /** The commented lines no longer read as they did. */
  readonly isChanged: boolean;
}

export interface PlacedComment {
  /** The round that it was made on, and its position among that round's comments. */
  readonly round: number;
  readonly index: number;
  readonly by: string;
  readonly comment: LineComment;
  readonly place: LinePosition;
}

/** Names a file in any round. */
export interface FileRef {
  /**
   * `tree`: a file of a checkout. `earlier`: one that was already edited when the first agent began, as it was then.
   * `artifact`: a listed file. `patch`: a file that a listed patch changes.
   */
  readonly origin: 'tree' | 'earlier' | 'artifact' | 'patch';
  /** The checkout's root, or the patch's path. Empty for an artifact. */
  readonly source: string;
  readonly path: string;
}

export interface Placement {
  readonly file: FileRef;
  readonly place: LinePosition;
}

export interface ReviewFile extends FileRef {
  /** The path by which a line comment refers to it. */
  readonly cited: string;
  readonly previousPath?: string;
  readonly change: 'added' | 'modified' | 'deleted' | 'renamed' | 'unchanged' | 'missing';
  /** It was renamed, and its bytes changed too. */
  readonly isEdited?: boolean;
  readonly format: 'text' | 'markdown' | 'log' | 'image' | 'binary';
  /** Changes whenever the file does, whichever round it is compared with. */
  readonly hash: string;
  readonly size?: number;
  readonly added: number;
  readonly removed: number;
  readonly role?: 'lock' | 'generated' | 'test';
  /** Something that its lines do not show, such as a new mode, or why it has none. */
  readonly remark?: string;
  /** Absent when they have to be asked for by file. */
  readonly hunks?: readonly Hunk[];
  readonly comments: readonly PlacedComment[];
}

/** Round 0 is the start of the work. */
export interface Span {
  readonly from: number;
  readonly to: number;
}

export interface Change extends Span {
  readonly files: readonly ReviewFile[];
  /** Parts that could not be read, and why. */
  readonly problems: readonly string[];
}

export const TOO_LARGE = 'Too large to show line by line (over 8 MiB).';

/** Whether the file with this key is the workspace's, and not an artifact or in another checkout. */
export function isOfWorkspace(key: string): boolean {
  const [origin, source] = JSON.parse(key);
  return origin === 'tree' && source === WORKSPACE;
}

export function keyOf({ origin, source, path }: FileRef): string {
  return JSON.stringify([origin, source, path]);
}
