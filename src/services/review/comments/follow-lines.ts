import { diffArrays } from 'diff';
import type { LinePosition } from '../change.ts';
import { type LineComment, quoteOf } from './line-comments.ts';

/** The known lines of one version of a file, by number and in order. A patch shows only some. */
export type Lines = ReadonlyMap<number, string>;

type Quoted = Pick<LineComment, 'line' | 'quote'>;

const MAX_EDITS = 3000;

/** Indentation is left aside: it changes whenever code is wrapped in a block. */
function reads(line: string | undefined, quoted: string): boolean {
  return line !== undefined && quoteOf(line).trim() === quoted.trim();
}

export function hasQuote(lines: Lines, { line, quote }: Quoted): boolean {
  return quote.every((quoted, offset) => reads(lines.get(line + offset), quoted));
}

/** Finds the quoted lines of `before` in `after`: where they moved to, or else the line that replaced them. */
export function followLines(before: Lines | undefined, after: Lines, quoted: Quoted): LinePosition {
  const origins = before ? occurrences(before, quoted) : [];
  const origin = origins.includes(quoted.line) ? quoted.line : origins[0];
  // A quote is shortened and ignores indentation, so the full lines decide whether they have changed.
  const placeAt = (line: number): LinePosition => ({
    line,
    isChanged: origin !== undefined && quoted.quote.some((_, at) => before?.get(origin + at) !== after.get(line + at)),
  });

  const traced = before && trace(before, after, quoted.line);
  if (traced !== undefined && hasQuote(after, { ...quoted, line: traced })) return placeAt(traced);

  // Follow a moved line only if it is unique on both sides. Otherwise any closing brace would match.
  const [moved, ...others] = occurrences(after, quoted);
  if (moved !== undefined && others.length === 0 && origins.length <= 1) return placeAt(moved);
  return { line: traced, isChanged: true };
}

function occurrences(lines: Lines, { quote }: Quoted): number[] {
  return [...lines.keys()].filter((line) => hasQuote(lines, { line, quote }));
}

function trace(before: Lines, after: Lines, line: number): number | undefined {
  const [index, numbers] = [[...before.keys()].indexOf(line), [...after.keys()]];
  const texts = (lines: Lines): string[] => [...lines.values()].map((text) => text.trim());
  const parts = index < 0 ? undefined : diffArrays(texts(before), texts(after), { maxEditLength: MAX_EDITS });
  let [oldAt, newAt] = [0, 0];
  for (const [position, part] of parts?.entries() ?? []) {
    if (!part.added && index < oldAt + part.count) {
      if (!part.removed) return numbers[newAt + index - oldAt];
      const next = parts?.[position + 1];
      if (!next?.added) return numbers[Math.max(newAt - 1, 0)];
      return numbers[newAt + mostAlike(part.value[index - oldAt] ?? '', next.value, index - oldAt)];
    }
    if (!part.added) oldAt += part.count;
    if (!part.removed) newAt += part.count;
  }
  return undefined;
}

/** The candidate that shares most words with the line; of equals, the one nearest to the line's own offset. */
function mostAlike(line: string, candidates: readonly string[], offset: number): number {
  const wordsOf = (text: string): Set<string> => new Set(text.match(/[\p{L}\p{N}_]+/gu));
  const words = wordsOf(line);
  const scores = candidates.map((candidate, index) => {
    const theirs = wordsOf(candidate);
    const shared = [...theirs].filter((word) => words.has(word)).length;
    return shared / (words.size + theirs.size - shared || 1) - Math.abs(index - offset) * 1e-6;
  });
  return scores.reduce((best, score, index) => (score > (scores[best] ?? 0) ? index : best), 0);
}
