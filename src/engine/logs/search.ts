import { NEWLINE } from './read-lines.ts';
import type { Bytes } from './run-file.ts';

export interface Search {
  readonly text: string;
  readonly caseSensitive: boolean;
  readonly from: number;
  readonly limit: number;
}

export interface Match {
  /** Of the line's start; in a line longer than a chunk, of a place shortly before the match. */
  readonly offset: number;
  readonly text: string;
}

export interface Matches {
  readonly matches: Match[];
  /** Where to go on, if the search stopped early. */
  readonly next?: number;
  readonly size: number;
}

const CHUNK_BYTES = 256 * 1024;
/** One call scans no more, so that it answers soon and an abandoned search ends. */
const MOST_SCANNED_BYTES = 256 * 2 ** 20;
const CONTEXT_BYTES = 200;

/** The lines that hold a text. */
export async function searchLog(bytes: Bytes, search: Search): Promise<Matches> {
  const { size } = bytes;
  const pattern = patternOf(search);
  const overlap = 4 * search.text.length;
  const matches: Match[] = [];
  let offset = search.from;
  while (offset < size && offset - search.from < MOST_SCANNED_BYTES) {
    const chunk = await bytes.read(offset, offset + CHUNK_BYTES);
    const isLast = chunk.length < CHUNK_BYTES;
    const whole = isLast ? chunk.length : chunk.lastIndexOf(NEWLINE) + 1;
    // As Latin-1 each byte is one character, so a match's index is its offset, whatever the bytes are.
    const haystack = chunk.toString('latin1', 0, whole || chunk.length);
    let scanned = whole || chunk.length - overlap;
    pattern.lastIndex = 0;
    for (let found = pattern.exec(haystack); found; found = pattern.exec(haystack)) {
      const start = haystack.lastIndexOf('\n', found.index) + 1;
      const lineBreak = haystack.indexOf('\n', found.index);
      const end = lineBreak < 0 ? haystack.length : lineBreak;
      if (matches.length === search.limit) return { matches, next: offset + start, size };
      const shown = [Math.max(start, found.index - CONTEXT_BYTES), Math.min(end, pattern.lastIndex + CONTEXT_BYTES)];
      matches.push({ offset: offset + start, text: chunk.toString('utf8', ...shown).replace(/\r$/, '') });
      scanned = Math.max(scanned, pattern.lastIndex);
      pattern.lastIndex = end + 1;
    }
    if (isLast) return { matches, size };
    offset += scanned;
  }
  return { matches, next: offset < size ? offset : undefined, size };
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
