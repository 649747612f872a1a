import { indexMapper, shownText } from '../../values/terminal-text.ts';
import { NEWLINE } from './read-lines.ts';
import type { Bytes } from './run-file.ts';

export interface Search {
  readonly text: string;
  readonly caseSensitive: boolean;
  readonly from: number;
  readonly limit: number;
}

export interface Match {
  /** The offset of the line, or of the match itself if that is far into a long line. */
  readonly offset: number;
  readonly text: string;
}

export interface Matches {
  readonly matches: Match[];
  /** Where to go on, if the search stopped early. */
  readonly next?: number;
  /** Where to go on once the log has grown. An unfinished last line lies after it, and is then searched again. */
  readonly end: number;
  readonly size: number;
}

const CHUNK_BYTES = 256 * 1024;
/** One call scans no more, so that it answers soon and an abandoned search ends. */
const MAX_SCANNED_BYTES = 256 * 2 ** 20;
const CONTEXT_BYTES = 200;
/** Occurrences within this much of one line are one match, since a reader sees them together. */
const MERGE_WITHIN_BYTES = 1000;

/**
 * Finds the lines that contain a text as displayed, ignoring escape sequences and text that a progress bar overwrote.
 */
export async function searchLog(bytes: Bytes, search: Search): Promise<Matches> {
  const { size } = bytes;
  const pattern = patternOf(search);
  // Enough for a match that is cut by the end of a chunk, with a colour on each of its characters.
  const overlap = 32 * search.text.length;
  const matches: Match[] = [];
  let offset = search.from;
  while (offset < size && offset - search.from < MAX_SCANNED_BYTES) {
    const chunk = await bytes.read(offset, offset + CHUNK_BYTES);
    const isLast = chunk.length < CHUNK_BYTES;
    const wholeLines = chunk.lastIndexOf(NEWLINE) + 1;
    // As Latin-1 each byte is one character, so an index is an offset, whatever the bytes are.
    const output = chunk.toString('latin1', 0, isLast || wholeLines === 0 ? chunk.length : wholeLines);
    let scanned = wholeLines || chunk.length - overlap;
    for (const { start, end, text } of matchesIn(output, pattern)) {
      if (matches.length === search.limit) return { matches, next: offset + start, end: offset + start, size };
      matches.push({ offset: offset + start, text });
      scanned = Math.max(scanned, end);
    }
    if (isLast) return { matches, end: offset + wholeLines, size };
    offset += scanned;
  }
  return { matches, next: offset < size ? offset : undefined, end: offset, size };
}

/** A match as indexes into the output. */
interface MatchRange {
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

function* matchesIn(output: string, pattern: RegExp): Generator<MatchRange> {
  const shown = shownText(output);
  if (shown.search(pattern) < 0) return;
  const shownLines = shown.split('\n');
  let lineStart = 0;
  for (const [index, line] of output.split('\n').entries()) {
    for (const { start, end, text } of matchesInLine(line, shownLines[index] ?? '', pattern)) {
      yield { start: lineStart + start, end: lineStart + end, text };
    }
    lineStart += line.length + 1;
  }
}

function matchesInLine(line: string, shown: string, pattern: RegExp): MatchRange[] {
  if (shown.search(pattern) < 0) return [];
  const indexInLine = indexMapper(line);
  const stretches: MatchRange[] = [];
  for (const { 0: found, index } of shown.matchAll(pattern)) {
    const at = indexInLine(index);
    if (at < (stretches.at(-1)?.end ?? 0)) continue;
    const start = at < MERGE_WITHIN_BYTES ? 0 : at;
    const context = shown.slice(Math.max(0, index - CONTEXT_BYTES), index + found.length + CONTEXT_BYTES);
    const end = Math.min(line.length, start + MERGE_WITHIN_BYTES);
    stretches.push({ start, end, text: Buffer.from(context, 'latin1').toString() });
  }
  return stretches;
}

/** The text's UTF-8 bytes, with each letter in either case if that is wanted. It repeats nothing, so it is linear. */
function patternOf({ text, caseSensitive }: Search): RegExp {
  const escaped = (character: string): string => Buffer.from(character).toString('hex').replace(/../g, '\\x$&');
  const parts = [...text].map((character) => {
    const forms = caseSensitive ? [character] : [character, character.toLowerCase(), character.toUpperCase()];
    return `(?:${[...new Set(forms)].map(escaped).join('|')})`;
  });
  return new RegExp(parts.join(''), 'g');
}
