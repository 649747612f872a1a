import { expect, test } from 'vitest';
import { toSpans } from './ansi.ts';

const shown = (text) =>
  toSpans(text)
    .map((span) => span.text)
    .join('');

test('named colours follow the theme, until a reset', () => {
  expect(toSpans('\x1b[1;31mfail\x1b[0m ok').map(({ text, style }) => [text, style])).toEqual([
    ['fail', { color: 'var(--ansi-red)', fontWeight: 600 }],
    [' ok', undefined],
  ]);
});

test('palette and true colours keep their hue', () => {
  expect(toSpans('\x1b[38;5;196mx')[0].style.color).toContain('rgb(255, 0, 0)');
  expect(toSpans('\x1b[38;2;1;2;3mx')[0].style.color).toContain('rgb(1, 2, 3)');
});

test('text cannot be hidden, or be given the colour of its background', () => {
  expect(toSpans('\x1b[8mx')[0].style).toBeUndefined();
  expect(toSpans('\x1b[31;41mx')[0].style.color).toBe('var(--text)');
});

test('titles, links and cursor moves leave only their text', () => {
  expect(shown('\x1b]0;title\x07a\x1b[2K\x1b[1Ab \x1b]8;;https://example.com\x1b\\c\x1b]8;;\x1b\\')).toBe('ab c');
});

test('a redrawn line shows its last drawing, and CRLF is a line break', () => {
  expect(shown('10%\r50%\r100%\r\nnext\r\n')).toBe('100%\nnext\n');
});

test('a highlight is plain text, in either case', () => {
  const marked = toSpans('A.(b a.(B axb', 'a.(b').filter((span) => span.marked);
  expect(marked.map((span) => span.text)).toEqual(['A.(b', 'a.(B']);
});

test('a highlight reaches across colours, and not into their codes', () => {
  const marked = (highlight) =>
    toSpans('\x1b[31mFAIL\x1b[0m src/x.ts', highlight).flatMap((span) => (span.marked ? span.text : []));
  expect(marked('il src/x')).toEqual(['IL', ' src/x']);
  expect(marked('31m')).toEqual([]);
});
