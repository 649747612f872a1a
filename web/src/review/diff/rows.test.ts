import { structuredPatch } from 'diff';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { pairLines, sectionsOf, splitRows } from './rows.ts';

function linesOf(sections) {
  const lines = sections.flatMap((section) => section.lines ?? []);
  pairLines(lines);
  return lines;
}

test('with everything revealed, each side of either layout is its whole file, rightly numbered', () => {
  const file = fc.array(fc.constantFrom('a b', 'a c', 'b', 'c d e', 'c d', ''), {
    minLength: 1,
    maxLength: 40,
    size: 'max',
  });
  const edits = fc.array(
    fc.tuple(fc.nat(40), fc.nat(3), fc.array(fc.constantFrom('a b x', 'c d', 'y'), { maxLength: 3 })),
    { maxLength: 3 },
  );
  const isWhole = (before, changes) => {
    const after = changes.reduce((lines, [at, count, added]) => lines.toSpliced(at, count, ...added), before);
    const [one, other] = [before, after].map((lines) => lines.map((line) => `${line}\n`).join(''));
    const { hunks } = structuredPatch('', '', one, other, '', '', { context: 3 });
    const lines = linesOf(sectionsOf(hunks, { source: after, revealed: [[1, Infinity]], goesOn: true }));
    const rows = splitRows(lines);
    for (const [column, side, whole] of [
      [0, 'before', before],
      [1, 'after', after],
    ]) {
      const expected = whole.map((text, at) => [at + 1, text]);
      expect(lines.filter((line) => line[side]).map((line) => [line[side], line.text])).toEqual(expected);
      expect(rows.flatMap((row) => row[column] ?? []).map((line) => [line[side], line.text])).toEqual(expected);
    }
  };
  fc.assert(fc.property(file, edits, isWhole), { seed: 5, numRuns: 300 });
});

test('only the lines that were asked for come out of a gap', () => {
  const source = Array.from({ length: 100 }, (_, at) => `line ${at + 1}`);
  const sections = sectionsOf([], { source, revealed: [[40, 42]], goesOn: true });
  expect(sections.map(({ gap, lines }) => gap ?? lines.map(({ text }) => text))).toMatchObject([
    { first: 1, last: 39 },
    ['line 40', 'line 41', 'line 42'],
    { first: 43, last: 100 },
  ]);
});

test('a rewritten line stands beside what it became', () => {
  const hunk = { oldStart: 1, newStart: 1, lines: ['-let size = 1;', '+// Why.', '+let size = 2;'] };
  const rows = splitRows(linesOf(sectionsOf([hunk], { revealed: [], goesOn: false })));
  expect(rows.map((row) => row.map((line) => line?.text))).toEqual([
    [undefined, '// Why.'],
    ['let size = 1;', 'let size = 2;'],
  ]);
});
