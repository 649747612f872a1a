import { type EvidenceTree, sinceRound, treesOf } from '../../../run/evidence.ts';
import { WORKSPACE } from '../../../run/workspace.ts';
import { MAX_TEXT_BYTES } from '../../../workspace/diff/hunks.ts';
import { blobsOf, type FileDiff, RecordedTrees } from '../../../workspace/diff/recorded-trees.ts';
import { type FileRef, type ReviewFile, type Span, TOO_LARGE } from '../change.ts';
import { roundOf, type Subject } from '../read-reviews.ts';
import { formatOf, roleOf } from './file-kinds.ts';

/** How much of the diff is sent with the list of files. The rest is fetched file by file. */
const AT_ONCE = { files: 300, lines: 30_000, bytes: 16 * 1024 * 1024 };

const MODES = new Map([
  ['100644', 'a plain file'],
  ['100755', 'executable'],
  ['120000', 'a symbolic link'],
  ['160000', 'a submodule'],
]);

const EARLIER = 'This edit was in the checkout before the first agent began.';

const BY_HAND = 'A person has edited this file by hand.';

const WITHHELD = {
  secret: 'It holds a secret, which is left out here.',
  large: 'It was too large to keep, so a line stands in for it.',
};

/** A checkout's tree in a round, or as the work found it in round 0. Nothing if there was none. */
export function treeAt(subject: Subject, checkout: string, round: number): string | undefined {
  const first = treeIn(treesOf(subject.node.rounds), checkout);
  return recordedIn(subject, checkout, round)?.tree ?? first?.start ?? first?.base;
}

function recordedIn(subject: Subject, checkout: string, round: number): EvidenceTree | undefined {
  return round > 0 ? treeIn(roundOf(subject, round).evidence.trees, checkout) : undefined;
}

function treeIn(trees: readonly EvidenceTree[], checkout: string): EvidenceTree | undefined {
  return trees.find((tree) => tree.checkout === checkout);
}

/** With several checkouts, only a whole path tells the agent which file is meant. The workspace is where it works. */
export function citedPath({ node }: Subject, { source, path }: FileRef): string {
  return source !== WORKSPACE && node.rounds.some(({ evidence }) => evidence.trees.length > 1)
    ? `${source}/${path}`
    : path;
}

export function openTrees({ state }: Subject, checkout: string): Promise<RecordedTrees> {
  return RecordedTrees.open(state.origin.places.evidenceDir, { checkout });
}

/** What the agents changed in one checkout; or, with `only`, that one file with its hunks whatever its role. */
export async function treeFiles(subject: Subject, span: Span, at: EvidenceTree, only?: string): Promise<ReviewFile[]> {
  const earlier = recordedIn(subject, at.checkout, span.from);
  const from = earlier ? sinceRound(at, earlier) : (at.start ?? treeAt(subject, at.checkout, 0));
  const files = await filesBetween(subject, { origin: 'tree', source: at.checkout }, [from, at.tree], only);
  const byHand = at.checkout === WORKSPACE ? at.flagged?.byOthers?.first : undefined;
  return files.map((file) =>
    byHand?.includes(file.path) ? { ...file, remark: [BY_HAND, file.remark].filter(Boolean).join(' ') } : file,
  );
}

/** The edits that were there before the agents. They are shown with the whole change, and not between rounds. */
export async function earlierFiles(
  subject: Subject,
  span: Span,
  at: EvidenceTree,
  only?: string,
): Promise<ReviewFile[]> {
  if (!at.committed || !at.start || recordedIn(subject, at.checkout, span.from)) return [];
  return filesBetween(subject, { origin: 'earlier', source: at.checkout }, [at.committed, at.start], only);
}

async function filesBetween(
  subject: Subject,
  { origin, source }: Omit<FileRef, 'path'>,
  [from, to]: readonly [string | undefined, string],
  only?: string,
): Promise<ReviewFile[]> {
  const trees = await (await openTrees(subject, source)).verified(subject.state);
  const compared = (await trees.compare(from, to)).filter(({ path }) => only === undefined || path === only);
  const entries = await trees.withAllText(from, to, compared);
  const withheld = await trees.withheld();
  const sizes = await trees.sizes(entries.flatMap(blobsOf));
  const sizeOf = (entry: FileDiff): number => Math.max(...blobsOf(entry).map((blob) => sizes.get(blob) ?? 0));
  const hasLines = (entry: FileDiff): boolean => entry.lines !== undefined && sizeOf(entry) <= MAX_TEXT_BYTES;

  const readable = entries.filter(hasLines);
  const hunks = await trees.hunks(from, to, only === undefined ? firstPart(readable, sizeOf) : readable);
  return entries.map((entry) => {
    const { path, previousPath, change, before, after } = entry;
    const ref = { origin, source, path };
    const blob = after?.hash ?? '0'.repeat(to.length);
    const reason = withheld.get(blob) ?? (before && withheld.get(before.hash));
    const remarks = [
      origin === 'earlier' && EARLIER,
      reason && WITHHELD[reason],
      entry.lines && !hasLines(entry) && TOO_LARGE,
      modeRemark(entry),
    ];
    const file = { ...ref, previousPath, change, hunks: hasLines(entry) ? hunks.get(entry) : [] };
    return {
      ...file,
      cited: citedPath(subject, ref),
      isEdited: (change === 'renamed' && before?.hash !== blob) || undefined,
      format: formatOf(path, 'tree', !entry.lines),
      hash: `${after?.mode ?? '000000'}:${blob}`,
      size: withheld.has(blob) ? undefined : sizes.get(blob),
      ...(entry.lines ?? { added: 0, removed: 0 }),
      role: roleOf(file),
      remark: remarks.filter(Boolean).join(' ') || undefined,
      comments: [],
    };
  });
}

function firstPart(entries: readonly FileDiff[], sizeOf: (entry: FileDiff) => number): FileDiff[] {
  const left = { ...AT_ONCE };
  return entries.filter((entry) => {
    const role = roleOf(entry);
    const lines = (entry.lines?.added ?? 0) + (entry.lines?.removed ?? 0);
    const fits = left.files > 0 && lines <= left.lines && sizeOf(entry) <= left.bytes;
    if (!fits || role === 'lock' || role === 'generated') return false;
    left.files -= 1;
    left.lines -= lines;
    left.bytes -= sizeOf(entry);
    return true;
  });
}

function modeRemark({ before, after }: FileDiff): string | undefined {
  const [was, is] = [before, after].map((side) => side && MODES.get(side.mode));
  if (!is || was === is) return undefined;
  if (was) return `Was ${was}, is now ${is}.`;
  return after?.mode === '100644' ? undefined : `It is ${is}.`;
}

/** A file that is the same, or absent, at both ends of the span, for the comments that were made on it. */
export async function unchangedFile(subject: Subject, ref: FileRef, round: number): Promise<ReviewFile> {
  const tree = treeAt(subject, ref.source, round);
  const found = tree === undefined ? undefined : await (await openTrees(subject, ref.source)).find(tree, ref.path);
  const file = { ...ref, change: 'unchanged', hunks: [] } as const;
  return {
    ...file,
    cited: citedPath(subject, ref),
    format: formatOf(ref.path, 'tree', false),
    hash: found ? `${found.mode}:${found.blob}` : '',
    size: found?.size,
    remark: found ? undefined : 'This file has been deleted.',
    added: 0,
    removed: 0,
    role: roleOf(file),
    comments: [],
  };
}
