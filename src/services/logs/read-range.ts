import { NEWLINE } from './read-lines.ts';
import type { Bytes } from './run-file.ts';

export interface RangeRequest {
  /** Reads forward from here; else back from `before`, or from the end. */
  readonly from?: number;
  readonly before?: number;
  /** `from` may be inside a line. */
  readonly align?: boolean;
  readonly length: number;
}

export interface Range {
  readonly content: string;
  readonly start: number;
  readonly end: number;
  readonly size: number;
}

/** At most `length` bytes, cut between lines where there are several, and never inside a character. */
export async function readRange(bytes: Bytes, request: RangeRequest, isLive: boolean): Promise<Range> {
  const { size } = bytes;
  const { from, before = size, length } = request;
  const limit = Math.min(size, from === undefined ? before : from + length);
  const first = Math.min(size, from ?? Math.max(0, limit - length));
  const chunk = await bytes.read(first, limit);

  const mayBeInsideLine = first > 0 && (from === undefined || request.align);
  const isInsideLine = mayBeInsideLine && (await bytes.read(first - 1, first))[0] !== NEWLINE;
  const start = isInsideLine ? afterFirstLine(chunk) : 0;
  const lastBreak = from !== undefined && limit < size ? chunk.lastIndexOf(NEWLINE) : -1;
  const isCut = limit < size || isLive;
  const end = Math.max(start, lastBreak >= start ? lastBreak + 1 : isCut ? wholeCharactersEnd(chunk) : chunk.length);
  return { content: chunk.toString('utf8', start, end), start: first + start, end: first + end, size };
}

/** In a chunk that is all one line, the first whole character. */
function afterFirstLine(chunk: Buffer): number {
  const next = chunk.indexOf(NEWLINE) + 1;
  if (next > 0 && next < chunk.length) return next;
  let at = 0;
  while (at < 3 && isContinuation(chunk[at])) at += 1;
  return at;
}

function wholeCharactersEnd(chunk: Buffer): number {
  let lead = chunk.length - 1;
  while (lead > chunk.length - 4 && isContinuation(chunk[lead])) lead -= 1;
  const length = Math.clz32(~((chunk[lead] ?? 0) << 24));
  return length <= 4 && lead + length > chunk.length ? lead : chunk.length;
}

function isContinuation(byte = 0): boolean {
  return byte >> 6 === 2;
}
