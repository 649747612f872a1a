import { SPELLED_BYTE } from '../../../workspace/diff/invisible-characters.ts';

/** A remark on lines of a file. It travels as plain text in a push-back, so that any workflow gets it. */
export interface LineComment {
  readonly path: string;
  /** The first line. */
  readonly line: number;
  /** The lines as they read, one entry each. */
  readonly quote: readonly string[];
  /** They are lines that the change took out, numbered as they were before it. */
  readonly removed?: boolean;
  readonly text: string;
}

export interface CommentedText {
  /** What is said of the work as a whole. */
  readonly note: string;
  readonly comments: readonly LineComment[];
}

const MAX_QUOTE = 200;
const HEADER = /^(.+):(\d{1,9})(?:-\d{1,9})?( \(removed\))?$/s;

/** A line as a comment quotes it: short, and fit for an environment variable. */
export function quoteOf(line: string): string {
  const plain = line
    .replace(/^\uFEFF/, '')
    .replace(/[\0\r]/g, ' ')
    .replace(SPELLED_BYTE, '\uFFFD');
  const characters = [...plain.slice(0, 2 * MAX_QUOTE + 1)];
  return characters.length > MAX_QUOTE ? `${characters.slice(0, MAX_QUOTE).join('')}…` : plain.trimEnd();
}

export function citationOf({ path, line, quote, removed }: Omit<LineComment, 'text'>): string {
  const name = /^["> ]|\p{Cc}/u.test(path) ? JSON.stringify(path) : path;
  return `${name}:${line}${quote.length > 1 ? `-${line + quote.length - 1}` : ''}${removed ? ' (removed)' : ''}`;
}

/** The note, then for each comment its `path:line`, its quoted lines and its text. */
export function formatComments({ note, comments }: CommentedText): string {
  if (comments.length === 0) return note;
  const blocks = comments.map((comment) => {
    // Only a quote begins with `>`, so nothing that a reviewer writes can be mistaken for the start of a comment.
    const said = linesOf(comment.text.trim()).map((line) => (/^ *>/.test(line) ? ` ${line}` : line));
    return [citationOf(comment), ...comment.quote.map((line) => `> ${line}`.trimEnd()), ...said].join('\n');
  });
  return [note.trim(), ...blocks].filter(Boolean).join('\n\n');
}

/** Reads comments back, whether `formatComments` or a person wrote them. */
export function parseComments(text: string): CommentedText {
  const lines = linesOf(text);
  const starts = lines.flatMap((line, at) => (lines[at + 1]?.startsWith('>') && isHeader(line) ? at : []));
  const comments = starts.map((start, index): LineComment => {
    const [header = '', ...rest] = lines.slice(start, starts[index + 1]);
    const [, name = '', line, removed] = HEADER.exec(header) ?? [];
    const saidAt = [...rest, ''].findIndex((each) => !each.startsWith('>'));
    return {
      path: pathOf(name),
      line: Number(line),
      quote: rest.slice(0, saidAt).map((each) => each.replace(/^> ?/, '')),
      ...(removed && { removed: true }),
      text: rest
        .slice(saidAt)
        .map((each) => (/^ +>/.test(each) ? each.slice(1) : each))
        .join('\n')
        .trim(),
    };
  });
  return { note: starts.length === 0 ? text : lines.slice(0, starts[0]).join('\n').trim(), comments };
}

function isHeader(line: string): boolean {
  return !line.startsWith('>') && HEADER.test(line);
}

function linesOf(text: string): string[] {
  return text.split(/\r?\n/);
}

function pathOf(name: string): string {
  try {
    return name.startsWith('"') ? String(JSON.parse(name)) : name;
  } catch {
    return name;
  }
}
