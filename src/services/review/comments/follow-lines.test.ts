import { expect, test } from 'vitest';
import { followLines } from './follow-lines.ts';
import { quoteOf } from './line-comments.ts';

const long = 'x'.repeat(300);
const lines = (text) => new Map(text.split('|').map((line, index) => [index + 1, line]));

test.each([
  ['lines were added above', 'a|b|c', 'x|y|a|b|c', 2, { line: 4, isChanged: false }],
  ['it is one of several alike', 'f|}|g|}', 'e|}|f|}|g|}', 4, { line: 6, isChanged: false }],
  ['it was indented', 'a|b|c', 'a|if|  b|end|c', 2, { line: 3, isChanged: true }],
  ['its end changed, far past its quote', `${long}1`, `a|${long}2`, 1, { line: 2, isChanged: true }],
  ['it is longer than its quote', `${long}1`, `a|${long}1`, 1, { line: 2, isChanged: false }],
  ['it was moved past others', 'a|b|c|d|e', 'b|c|d|e|a', 1, { line: 5, isChanged: false }],
  ['it was rewritten among new lines', 'a|let n = 1|c', 'a|// why|let n = 2|log()|c', 2, { line: 3, isChanged: true }],
  ['it was deleted', 'a|b|c', 'a|c', 2, { line: 1, isChanged: true }],
  ['it was deleted, and one like it stays', 'a|x|b|c|d|x', 'a|b|c|d|x', 2, { line: 1, isChanged: true }],
])('a line is followed when %s', (_, before, after, line, place) => {
  expect(followLines(lines(before), lines(after), { line, quote: [quoteOf(lines(before).get(line))] })).toEqual(place);
});

test('a range has changed when any of its lines has', () => {
  expect(followLines(lines('a|b|c'), lines('x|a|B|c'), { line: 1, quote: ['a', 'b'] })).toEqual({
    line: 2,
    isChanged: true,
  });
});
