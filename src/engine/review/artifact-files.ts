import type { EvidenceFile } from '../../run/evidence.ts';
import { evidenceFilePath } from '../evidence/blobs.ts';
import { type RunFile, withBytes } from '../logs/run-file.ts';
import { countLines, type Hunk, MAX_TEXT_BYTES, type ReviewFile, type Span, splitLines, TOO_LARGE } from './change.ts';
import { formatOf } from './file-kinds.ts';
import { roundOf, type Subject } from './read-reviews.ts';

const MAX_EDITS = 2000;

export function artifactAt(subject: Subject, path: string, round: number): EvidenceFile | undefined {
  return round === 0 ? undefined : roundOf(subject, round).evidence.files.find((file) => file.path === path);
}

/** A step can reach the copies, so they are read as warily as its artifacts. */
export function copyOf({ state }: Subject, path: string, blob: string): RunFile {
  const root = state.origin.places.evidenceDir;
  return { root, path: evidenceFilePath(root, blob), title: `the copy of ${path}` };
}

/** Nothing when there is no copy, or it is too large to be read whole. */
export async function artifactText(subject: Subject, file?: EvidenceFile): Promise<string | undefined> {
  if (!file?.blob || (file.size ?? 0) > MAX_TEXT_BYTES) return undefined;
  const bytes = await withBytes(copyOf(subject, file.path, file.blob), ({ read }) => read(0, MAX_TEXT_BYTES));
  return new TextDecoder().decode(bytes);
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
  if (described.format === 'log' || described.format === 'image') return described;
  const text = await artifactText(subject, file);
  if (text === undefined) return { ...described, format: 'log', remark: TOO_LARGE };
  if (text.includes('\0')) return { ...described, format: 'binary' };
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
