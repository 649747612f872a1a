import { StringDecoder } from 'node:string_decoder';
import { compilePattern } from '../../values/pattern.ts';
import type { Engine } from '../context/engine.ts';

/** A longer line is searched in parts, so that it is never held whole. */
const PART_LENGTH = 2 ** 20;
/** What two parts have in common, and so the longest match that is sure to be found in such a line. */
const OVERLAP = 2 ** 16;
/** Stands at a cut, so that `^` and `$` do not take that for the line's beginning or end. */
const CUT = '\0';

/** Whether a line of the log holds one of the texts, or matches one of the `re:` patterns. */
export async function logMatches(
  { files, clock }: Pick<Engine, 'files' | 'clock'>,
  path: string,
  patterns: readonly string[],
): Promise<boolean | undefined> {
  const tests = patterns.map((pattern) =>
    pattern.startsWith('re:')
      ? compilePattern(pattern.slice(3))
      : { test: (line: string): boolean => line.includes(pattern) },
  );
  const matches = (line: string): boolean => tests.some((each) => each.test(line));
  let unfinished = '';
  const decoder = new StringDecoder();
  for (let start = 0, size = files.size(path); start < size; start += PART_LENGTH) {
    await clock.nextTurn();
    const chunk = decoder.write(files.read(path, { start, end: start + PART_LENGTH }) ?? '');
    // A carriage return at the very end may be half of a line break.
    const lines = `${unfinished}${chunk}`.split(/\r?\n|\r(?!$)/);
    unfinished = lines.pop() ?? '';
    if (lines.some(matches)) return true;
    if (unfinished.length < PART_LENGTH) continue;
    if (matches(unfinished + CUT)) return true;
    unfinished = CUT + unfinished.slice(-OVERLAP);
  }
  unfinished += decoder.end();
  return (unfinished !== '' && matches(unfinished.replace(/\r$/, ''))) || undefined;
}
