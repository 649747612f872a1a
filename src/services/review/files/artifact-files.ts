import type { EvidenceFile } from '../../../run/evidence.ts';
import { exactText, readsAsText } from '../../../workspace/diff/file-text.ts';
import { countLines, type Hunk, MAX_TEXT_BYTES, splitLines } from '../../../workspace/diff/hunks.ts';
import { evidenceFilePath, verifyCopy } from '../../../workspace/storage/file-copies.ts';
import { chunksOf, type RunFile, withBytes } from '../../logs/run-file.ts';
import { type ReviewFile, type Span, TOO_LARGE } from '../change.ts';
import { roundOf, type Subject } from '../read-reviews.ts';
import { formatOf } from './file-kinds.ts';

const MAX_EDITS = 2000;

export function artifactAt(subject: Subject, path: string, round: number): EvidenceFile | undefined {
  return round === 0 ? undefined : roundOf(subject, round).evidence.files.find((file) => file.path === path);
}

/** Steps can write to the copies, so a copy gets the same path checks as an artifact, and must match its hash. */
export async function verifiedCopy(root: string, path: string, blob: string): Promise<RunFile> {
  const copy = { root, path: evidenceFilePath(root, blob), title: `the copy of ${path}` };
  await withBytes(copy, (bytes) => verifyCopy(chunksOf(bytes), blob, copy.title));
  return copy;
}

export function copyOf({ state }: Subject, path: string, blob: string): Promise<RunFile> {
  return verifiedCopy(state.origin.places.evidenceDir, path, blob);
}

/** Nothing when there is no copy, or it is too large to be read whole. */
export async function artifactText(subject: Subject, file?: EvidenceFile): Promise<string | undefined> {
  if (!file?.blob || (file.size ?? 0) > MAX_TEXT_BYTES) return undefined;
  const bytes = await withBytes(await copyOf(subject, file.path, file.blob), ({ read }) => read(0, MAX_TEXT_BYTES));
  return exactText(bytes);
}

/** A listed file, against its copy at the start of the span. It has hunks if it is text and `withHunks` is set. */
export async function artifactFile(
  subject: Subject,
  span: Span,
  file: EvidenceFile,
  withHunks: boolean,
): Promise<ReviewFile> {
  const { path, blob, size, problem } = file;
  const before = artifactAt(subject, path, span.from);
  const change = !blob ? 'missing' : !before?.blob ? 'added' : before.blob === blob ? 'unchanged' : 'modified';
  const described: ReviewFile = {
    origin: 'artifact',
    source: '',
    path,
    cited: path,
    change,
    format: formatOf(path, 'artifact', false),
    hash: blob ?? '',
    size,
    added: 0,
    removed: 0,
    hunks: [],
    comments: [],
  };
  if (!blob) return { ...described, remark: problem && `It could not be copied: ${problem}.` };
  const isLines = described.format !== 'log' && described.format !== 'image';
  const text = isLines ? await artifactText(subject, file) : undefined;
  if (text === undefined) {
    await copyOf(subject, path, blob);
    return isLines ? { ...described, format: 'log', remark: TOO_LARGE } : described;
  }
  if (!readsAsText(text)) return { ...described, format: 'binary' };
  const hunks = await textHunks((await artifactText(subject, before)) ?? '', text);
  return { ...described, ...countLines(hunks), hunks: withHunks ? hunks : undefined };
}

async function textHunks(before: string, after: string): Promise<Hunk[]> {
  const { structuredPatch } = await import('diff');
  const patch = structuredPatch('', '', before, after, '', '', { context: 3, maxEditLength: MAX_EDITS });
  if (patch) return patch.hunks.map(({ oldStart, newStart, lines }) => ({ oldStart, newStart, lines }));
  const signed = (sign: string, text: string): string[] => splitLines(text).map((line) => sign + line);
  return [{ oldStart: 1, newStart: 1, lines: [...signed('-', before), ...signed('+', after)] }];
}
