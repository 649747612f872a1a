import type { LineComment } from './line-comments.ts';

export interface Hunk {
  /** The number of the first line on each side; for a side with no lines, that of the line after. */
  readonly oldStart: number;
  readonly newStart: number;
  /** The declaration that the hunk lies in. */
  readonly heading?: string;
  /** Each begins with ` `, `+` or `-`, or with `\` for a remark on the line before. */
  readonly lines: readonly string[];
}

/** Where a commented line stands in a later round. */
export interface Place {
  /** Absent when nothing in the file answers to it any more. */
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
  readonly place: Place;
}

/** Names a file in any round. */
export interface FileRef {
  /** `tree`: a file of a checkout. `artifact`: a listed file. `patch`: a file that a listed patch changes. */
  readonly origin: 'tree' | 'artifact' | 'patch';
  /** The checkout's root, or the patch's path. Empty for an artifact. */
  readonly source: string;
  readonly path: string;
}

export interface Placement {
  readonly file: FileRef;
  readonly place: Place;
}

export interface ReviewFile extends FileRef {
  /** What a line comment calls it. */
  readonly cited: string;
  readonly previousPath?: string;
  readonly change: 'added' | 'modified' | 'deleted' | 'renamed' | 'unchanged' | 'missing';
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

/** Above this size a file is not read as lines. */
export const MAX_TEXT_BYTES = 8 * 1024 * 1024;
export const TOO_LARGE = 'Too large to show line by line (over 8 MiB).';

export function keyOf({ origin, source, path }: FileRef): string {
  return JSON.stringify([origin, source, path]);
}

export function countLines(hunks: readonly Hunk[]): Pick<ReviewFile, 'added' | 'removed'> {
  const lines = hunks.flatMap((hunk) => hunk.lines);
  const count = (sign: string): number => lines.filter((line) => line[0] === sign).length;
  return { added: count('+'), removed: count('-') };
}

export function splitLines(text: string): string[] {
  const lines = text.split('\n');
  if (lines.at(-1) === '') lines.pop();
  return lines;
}
