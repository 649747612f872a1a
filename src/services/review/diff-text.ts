import { Refusal } from '../../values/failure.ts';
import type { Hunk } from '../../workspace/diff/hunks.ts';
import type { ReviewFile, Span } from './change.ts';
import { readChange, readHunks } from './read-change.ts';
import type { Subject } from './read-reviews.ts';

/** A character of one file's part of the text. */
export interface DiffPosition {
  readonly file: number;
  readonly offset: number;
}

export interface DiffRequest extends Span {
  /** Only this file, even if it is a lock file or generated. */
  readonly path?: string;
  readonly start: DiffPosition;
  /** In characters. */
  readonly limit: number;
}

export interface DiffPage {
  /** Of the whole change. */
  readonly files: readonly ReviewFile[];
  /** Those that the text covers, wholly or in part. */
  readonly shown: readonly ReviewFile[];
  readonly text: string;
  readonly next?: DiffPosition;
  readonly problems: readonly string[];
}

/** One page of a change as a unified diff. The pages of a span, joined, are the whole diff. */
export async function readDiffPage(subject: Subject, request: DiffRequest): Promise<DiffPage> {
  const { from, to, path, start, limit } = request;
  const change = await readChange(subject, { from, to });
  const files = change.files.filter((file) => path === undefined || file.cited === path);
  if (path !== undefined && files.length === 0) throw new Refusal('not-found', `${path} is not part of this change`);

  const shown: ReviewFile[] = [];
  const page = { files, shown, problems: change.problems };
  let text = '';
  for (const [index, file] of files.entries()) {
    if (index < start.file) continue;
    const offset = index === start.file ? start.offset : 0;
    const rest = (await sectionOf(subject, request, file)).slice(offset);
    const taken = fitting(rest, limit - text.length, text === '');
    if (taken) shown.push(file);
    text += taken;
    if (taken.length < rest.length) return { ...page, text, next: { file: index, offset: offset + taken.length } };
  }
  return { ...page, text };
}

/** The start of `text` that fits, in whole lines if possible. A page is never empty and never splits a character. */
function fitting(text: string, room: number, isFirst: boolean): string {
  if (text.length <= room) return text;
  const start = text.slice(0, room);
  const lines = start.slice(0, start.lastIndexOf('\n') + 1);
  return lines || !isFirst ? lines : start.replace(/[\ud800-\udbff]$/, '');
}

async function sectionOf(subject: Subject, request: DiffRequest, file: ReviewFile): Promise<string> {
  const { cited, path, previousPath = path, change, remark } = file;
  const before = quoted(`a/${cited.slice(0, -path.length)}${previousPath}`);
  const after = quoted(`b/${cited}`);
  const omission = whyOmitted(file, request.path !== undefined);
  const hunks = omission ? [] : (file.hunks ?? (await readHunks(subject, request, file)));
  const sides = [
    `--- ${change === 'added' ? '/dev/null' : before}`,
    `+++ ${change === 'deleted' ? '/dev/null' : after}`,
  ];
  return [
    `diff ${before} ${after}`,
    ...[remark, omission].flatMap((note) => (note ? `# ${quoted(note)}` : [])),
    ...(hunks.length > 0 ? [...sides, ...hunks.map(hunkText)] : []),
    '',
  ].join('\n');
}

function whyOmitted({ change, isEdited, format, role }: ReviewFile, isAskedFor: boolean): string | undefined {
  if (change === 'missing') return 'There is no copy of this file.';
  const what = isEdited ? 'renamed and modified' : change;
  if (format === 'log' || format === 'image' || format === 'binary') return `Not compared (${format}, ${what}).`;
  if (isAskedFor) return undefined;
  if (change === 'unchanged') return 'Unchanged.';
  return role === 'lock' || role === 'generated' ? `A ${role} file (${what}); ask for it by path.` : undefined;
}

function hunkText({ oldStart, newStart, heading, lines }: Hunk): string {
  const range = (start: number, sign: string): string => {
    const count = lines.filter((line) => line[0] === ' ' || line[0] === sign).length;
    return `${sign}${count === 0 ? start - 1 : start},${count}`;
  };
  return `@@ ${range(oldStart, '-')} ${range(newStart, '+')} @@${heading ? ` ${heading}` : ''}\n${lines.join('\n')}`;
}

/** A file's name must not be able to pass for lines of the diff. */
function quoted(text: string): string {
  return /[\p{Cc}"\\]/u.test(text) ? JSON.stringify(text) : text;
}
