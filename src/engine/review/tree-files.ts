import type { EvidenceTree } from '../../run/evidence.ts';
import { type FileRef, MAX_TEXT_BYTES, type ReviewFile, type Span, TOO_LARGE } from './change.ts';
import { formatOf, roleOf } from './file-kinds.ts';
import { roundOf, type Subject } from './read-reviews.ts';
import { RecordedTrees, type TreeEntry } from './recorded-tree.ts';

/** How much of a change comes with its list of files. */
const AT_ONCE = { files: 300, lines: 30_000, bytes: 16 * 1024 * 1024 };

const CHANGES = new Map<string, ReviewFile['change']>([
  ['A', 'added'],
  ['D', 'deleted'],
  ['R', 'renamed'],
]);

const MODES = new Map([
  ['100644', 'a plain file'],
  ['100755', 'executable'],
  ['120000', 'a symbolic link'],
  ['160000', 'a submodule'],
]);

/** A checkout's tree in a round, or the commit that the work began at in round 0. Nothing if there was none. */
export function treeAt(subject: Subject, checkout: string, round: number): string | undefined {
  const treeIn = (trees: readonly EvidenceTree[]): EvidenceTree | undefined =>
    trees.find((tree) => tree.checkout === checkout);
  const recorded = round > 0 ? treeIn(roundOf(subject, round).evidence.trees) : undefined;
  return recorded?.tree ?? treeIn(subject.node.rounds.flatMap(({ evidence }) => evidence.trees))?.base;
}

/** With several checkouts, only a whole path tells the agent which file is meant. */
export function citedPath({ node }: Subject, { source, path }: FileRef): string {
  return node.rounds.some(({ evidence }) => evidence.trees.length > 1) ? `${source}/${path}` : path;
}

export function openTrees({ state }: Subject, checkout: string): Promise<RecordedTrees> {
  return RecordedTrees.open(state.origin.places.evidenceDir, { checkout });
}

/** What changed in one checkout; or, with `only`, that one file with its hunks whatever its role. */
export async function treeFiles(subject: Subject, span: Span, at: EvidenceTree, only?: string): Promise<ReviewFile[]> {
  const trees = await openTrees(subject, at.checkout);
  const from = treeAt(subject, at.checkout, span.from);
  const entries = (await trees.compare(from, at.tree)).filter(({ path }) => only === undefined || path === only);
  const sizes = await trees.sizes(entries.flatMap(({ blobs }) => blobs));
  const sizeOf = ({ blobs }: TreeEntry): number => Math.max(...blobs.map((blob) => sizes.get(blob) ?? 0));
  const hasLines = (entry: TreeEntry): boolean => entry.lines !== undefined && sizeOf(entry) <= MAX_TEXT_BYTES;

  const readable = entries.filter(hasLines);
  const hunks = await trees.hunks(from, at.tree, only === undefined ? firstPart(readable, sizeOf) : readable);
  return entries.map((entry) => {
    const ref = { origin: 'tree', source: at.checkout, path: entry.path } as const;
    const file = {
      ...ref,
      previousPath: entry.previousPath,
      change: changeOf(entry),
      hunks: hasLines(entry) ? hunks.get(entry) : [],
    };
    return {
      ...file,
      cited: citedPath(subject, ref),
      format: formatOf(entry.path, 'tree', !entry.lines),
      hash: `${entry.modes[1]}:${entry.blobs[1]}`,
      size: sizes.get(entry.blobs[1]),
      ...(entry.lines ?? { added: 0, removed: 0 }),
      role: roleOf(file),
      remark: entry.lines && !hasLines(entry) ? TOO_LARGE : modeRemark(entry),
      comments: [],
    };
  });
}

function changeOf({ status }: TreeEntry): ReviewFile['change'] {
  return CHANGES.get(status) ?? 'modified';
}

function firstPart(entries: readonly TreeEntry[], sizeOf: (entry: TreeEntry) => number): TreeEntry[] {
  const left = { ...AT_ONCE };
  return entries.filter((entry) => {
    const role = roleOf({ ...entry, change: changeOf(entry) });
    const lines = (entry.lines?.added ?? 0) + (entry.lines?.removed ?? 0);
    const fits = left.files > 0 && lines <= left.lines && sizeOf(entry) <= left.bytes;
    if (!fits || role === 'lock' || role === 'generated') return false;
    left.files -= 1;
    left.lines -= lines;
    left.bytes -= sizeOf(entry);
    return true;
  });
}

function modeRemark({ modes: [before, after] }: TreeEntry): string | undefined {
  const [was, is] = [MODES.get(before), MODES.get(after)];
  if (!is || was === is) return undefined;
  if (was) return `Was ${was}, is now ${is}.`;
  return after === '100644' ? undefined : `It is ${is}.`;
}

/** A file that is the same at both ends of the span, for the comments that were made on it. */
export async function unchangedFile(subject: Subject, ref: FileRef, round: number): Promise<ReviewFile | undefined> {
  const tree = treeAt(subject, ref.source, round);
  const found = tree === undefined ? undefined : await (await openTrees(subject, ref.source)).find(tree, ref.path);
  if (!found) return undefined;
  const file = { ...ref, change: 'unchanged', hunks: [] } as const;
  return {
    ...file,
    cited: citedPath(subject, ref),
    format: formatOf(ref.path, 'tree', false),
    hash: `${found.mode}:${found.blob}`,
    size: found.size,
    added: 0,
    removed: 0,
    role: roleOf(file),
    comments: [],
  };
}
