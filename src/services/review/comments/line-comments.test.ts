import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatComments, parseComments, quoteOf } from './line-comments.ts';

test('a comment is its path and line, the quoted line and its text, after the note', () => {
  const comments = [
    { path: 'src/a.ts', line: 12, quote: ['  return 1;'], text: 'Why one?' },
    { path: 'plan.md', line: 3, quote: ['one', '', 'two'], removed: true, text: 'Keep these.\n\n> as agreed' },
  ];
  const text = formatComments({ note: 'Nearly there.', comments });
  expect(text).toBe(
    'Nearly there.\n\nsrc/a.ts:12\n>   return 1;\nWhy one?\n\nplan.md:3-5 (removed)\n> one\n>\n> two\nKeep these.\n\n > as agreed',
  );
  expect(parseComments(text)).toEqual({ note: 'Nearly there.', comments });
  expect(parseComments(text.replaceAll('\n', '\r\n')).comments).toEqual(comments);
});

test('text without comments is left exactly as it is', () => {
  const note = '  See src/a.ts:12\n\nand the time 10:30\n';
  expect(formatComments({ note, comments: [] })).toBe(note);
  expect(parseComments(note)).toEqual({ note, comments: [] });
});

test('a quote is short, and fit for an environment variable', () => {
  expect(quoteOf('\uFEFFa\0b  \r')).toBe('a b');
  expect(quoteOf('😀'.repeat(500))).toBe(`${'😀'.repeat(200)}…`);
});

test('whatever the paths, lines and words, comments are read back as they were written', () => {
  const awkward = fc.string({
    unit: fc.constantFrom('a', ' ', '>', '> ', ':', '7', '"', '\n', 'x:1\n', ' (removed)', 'é'),
  });
  const comment = fc.record({
    path: awkward.filter(Boolean),
    line: fc.integer({ min: 1, max: 99_999 }),
    quote: fc.array(
      awkward.map((line) => quoteOf(line.replaceAll('\n', ''))),
      { minLength: 1, maxLength: 3 },
    ),
    removed: fc.constantFrom(true, undefined),
    text: awkward.map((text) => text.trim()),
  });
  const readsBack = (comments) => {
    expect(parseComments(formatComments({ note: 'Note', comments }))).toEqual({ note: 'Note', comments });
  };
  fc.assert(fc.property(fc.array(comment, { maxLength: 4 }), readsBack), { seed: 5, numRuns: 500 });
});
