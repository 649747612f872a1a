import { type Hunk, MAX_TEXT_BYTES, splitLines } from '../../../workspace/diff/hunks.ts';
import type { FileDiff } from '../../../workspace/diff/recorded-trees.ts';
import type { FileRef, ReviewFile } from '../change.ts';
import { artifactAt, artifactText } from '../files/artifact-files.ts';
import { patchAt } from '../files/patch-files.ts';
import { openTrees, treeAt } from '../files/tree-files.ts';
import type { Subject } from '../read-reviews.ts';
import type { Lines } from './follow-lines.ts';

/** Reads and caches the files of a review as they were in each round. */
export class Versions {
  private readonly texts = new Map<string, Promise<Lines | undefined>>();
  private readonly patches = new Map<string, Promise<ReviewFile[]>>();
  private readonly comparisons = new Map<string, Promise<FileDiff[]>>();

  constructor(readonly subject: Subject) {}

  lines(ref: FileRef, round: number): Promise<Lines | undefined> {
    return once(this.texts, [ref.origin, ref.source, ref.path, round], async () => {
      if (ref.origin === 'patch') return this.patchSide(ref, round, '+');
      const text = await this.text(ref, round);
      return text === undefined ? undefined : new Map(splitLines(text).map((line, index) => [index + 1, line]));
    });
  }

  /** The versions that a comment on removed lines may refer to, the latest first. */
  async earlier(ref: FileRef, round: number): Promise<(Lines | undefined)[]> {
    if (ref.origin === 'patch') return [await this.patchSide(ref, round, '-')];
    const versions: (Lines | undefined)[] = [];
    for (let before = round - 1; before >= 0; before -= 1) {
      versions.push(await this.lines(await this.renamed(ref, round, before), before));
    }
    return versions;
  }

  /** What a file of one round is called in another. */
  async renamed(ref: FileRef, round: number, other: number): Promise<FileRef> {
    if (ref.origin !== 'tree' || round === other) return ref;
    const [from, to] = [round, other].map((each) => treeAt(this.subject, ref.source, each));
    if (from === undefined || to === undefined) return ref;
    const entries = await once(this.comparisons, [ref.source, from, to], async () =>
      (await openTrees(this.subject, ref.source)).compare(from, to),
    );
    return { ...ref, path: entries.find(({ previousPath }) => previousPath === ref.path)?.path ?? ref.path };
  }

  private async text({ origin, source, path }: FileRef, round: number): Promise<string | undefined> {
    if (origin === 'artifact') return artifactText(this.subject, artifactAt(this.subject, path, round));
    const tree = treeAt(this.subject, source, round);
    const trees = await openTrees(this.subject, source);
    const file = tree === undefined ? undefined : await trees.find(tree, path);
    return file && file.size <= MAX_TEXT_BYTES ? trees.text(file) : undefined;
  }

  private async patchSide({ source, path }: FileRef, round: number, sign: '+' | '-'): Promise<Lines | undefined> {
    const files = await once(this.patches, [source, round], () => patchAt(this.subject, source, round));
    const hunks = files.find((file) => file.path === path)?.hunks;
    return hunks && new Map(hunks.flatMap((hunk) => sideOf(hunk, sign)));
  }
}

function sideOf({ oldStart, newStart, lines }: Hunk, sign: '+' | '-'): [number, string][] {
  const start = sign === '+' ? newStart : oldStart;
  return lines.filter((line) => line[0] === ' ' || line[0] === sign).map((line, at) => [start + at, line.slice(1)]);
}

function once<T>(known: Map<string, Promise<T>>, key: readonly unknown[], read: () => Promise<T>): Promise<T> {
  const text = JSON.stringify(key);
  const value = known.get(text) ?? read();
  known.set(text, value);
  return value;
}
