import { diffWordsWithSpace } from 'diff';
import { SPELLED_BYTE } from '../../../../src/workspace/diff/invisible-characters.ts';
import type { Line, Range } from './rows.ts';

/** In a line this long, one word may be most of it, so the comparison leaves out the ends that are the same. */
const LONG_LINE = 500;
const MOST_COMPARED = 50_000;
const UNIT = new RegExp(`${SPELLED_BYTE.source}|[\\u{10000}-\\u{10ffff}]`, 'gu');
const LONGEST_UNIT = 5;

/** The stretches of a line that differ from its pair. Where words cannot be compared, it is all between the same ends. */
export function changedRanges({ kind, text, pair }: Line): Range[] {
  if (!pair) return [];
  const [head, tail] = sameEnds(text, pair.text);
  const [start, cut] = text.length > LONG_LINE ? [head, tail] : [0, 0];
  const [own = '', other = ''] = [text, pair.text].map((each) => each.slice(start, each.length - cut));
  const words = own.length + other.length > MOST_COMPARED ? undefined : changedWords(own, other, kind === 'added');
  const ranges: Range[] = words?.map(([from, to]) => [start + from, start + to]) ?? [[head, text.length - tail]];
  return ranges.map(([from, to]) => [unitAround(text, from)?.[0] ?? from, unitAround(text, to)?.[1] ?? to]);
}

/** The spelled byte or surrogate pair that a cut at this position would split. */
function unitAround(text: string, at: number): Range | undefined {
  const start = Math.max(at - LONGEST_UNIT, 0);
  return [...text.slice(start, at + LONGEST_UNIT).matchAll(UNIT)]
    .map(({ 0: unit, index }): Range => [start + index, start + index + unit.length])
    .find(([from, to]) => from < at && at < to);
}

/** How many characters two texts share at their starts, and how many more at their ends. */
function sameEnds(one: string, other: string): [head: number, tail: number] {
  const most = Math.min(one.length, other.length);
  let [head, tail] = [0, 0];
  while (head < most && one[head] === other[head]) head += 1;
  while (head + tail < most && one.at(-1 - tail) === other.at(-1 - tail)) tail += 1;
  // A little is given back, so that the mark is wide enough to find.
  return [Math.max(head - 4, 0), Math.max(tail - 4, 0)];
}

function changedWords(own: string, other: string, isAdded: boolean): Range[] | undefined {
  const parts = diffWordsWithSpace(isAdded ? other : own, isAdded ? own : other, { maxEditLength: 120 });
  const ranges: [number, number][] = [];
  let at = 0;
  for (const { added, removed, value } of parts ?? []) {
    if (isAdded ? removed : added) continue;
    const last = ranges.at(-1);
    // Two changed words with only a space between read as one change.
    if ((added || removed) && last && at - last[1] <= 1) last[1] = at + value.length;
    else if (added || removed) ranges.push([at, at + value.length]);
    at += value.length;
  }
  return parts && ranges;
}
