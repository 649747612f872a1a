import { type Bytes, chunksOf } from './run-file.ts';

export type LineWindow = { readonly tail: number } | { readonly first: number; readonly limit: number };

export interface Lines {
  readonly content: string;
  readonly lineCount: number;
  readonly totalLines: number;
  readonly hasMore: boolean;
  /** `totalLines` comes from a sample. */
  readonly isEstimate: boolean;
}

export const NEWLINE = 10;
/** A window of very long lines is cut here. */
const MAX_WINDOW_BYTES = 8 * 2 ** 20;
const MAX_COUNTED_BYTES = 16 * 2 ** 20;
const STEP_BACK_BYTES = 64 * 1024;

export async function readLines(bytes: Bytes, window: LineWindow, mostBytes = MAX_WINDOW_BYTES): Promise<Lines> {
  const start =
    'tail' in window ? await tailStart(bytes, window.tail, mostBytes) : await skip(bytes, 0, window.first - 1);
  const ceiling = Math.min(bytes.size, start + mostBytes);
  const end = 'tail' in window ? bytes.size : await skip(bytes, start, window.limit, ceiling);
  const text = (await bytes.read(start, end)).toString();
  const content = text.replace(/\r?\n$/, '').replaceAll('\r\n', '\n');

  const counted = Math.min(bytes.size, MAX_COUNTED_BYTES);
  return {
    content,
    lineCount: await countLines(bytes, start, end),
    totalLines: counted && Math.round(((await countLines(bytes, 0, counted)) * bytes.size) / counted),
    hasMore: 'tail' in window ? start > 0 : end < bytes.size,
    isEstimate: counted < bytes.size,
  };
}

/** The offset after this many lines. */
async function skip(bytes: Bytes, from: number, lines: number, ceiling = bytes.size): Promise<number> {
  if (lines === 0) return from;
  let left = lines;
  let offset = from;
  for await (const chunk of chunksOf(bytes, from, ceiling)) {
    for (let at = chunk.indexOf(NEWLINE); at >= 0; at = chunk.indexOf(NEWLINE, at + 1)) {
      if (--left === 0) return offset + at + 1;
    }
    offset += chunk.length;
  }
  return ceiling;
}

async function tailStart(bytes: Bytes, lines: number, mostBytes: number): Promise<number> {
  const floor = Math.max(0, bytes.size - mostBytes);
  let left = lines;
  // The last byte ends a line whatever it is.
  for (let end = bytes.size - 1; end > floor; end -= STEP_BACK_BYTES) {
    const start = Math.max(floor, end - STEP_BACK_BYTES);
    const chunk = await bytes.read(start, end);
    for (let at = chunk.length - 1; at >= 0; at -= 1) if (chunk[at] === NEWLINE && --left === 0) return start + at + 1;
  }
  return floor;
}

async function countLines(bytes: Bytes, from: number, to: number): Promise<number> {
  let count = 0;
  let last: number | undefined = NEWLINE;
  for await (const chunk of chunksOf(bytes, from, to)) {
    for (let at = chunk.indexOf(NEWLINE); at >= 0; at = chunk.indexOf(NEWLINE, at + 1)) count += 1;
    last = chunk.at(-1);
  }
  return last === NEWLINE ? count : count + 1;
}
