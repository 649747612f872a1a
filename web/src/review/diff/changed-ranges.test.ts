import { expect, test } from 'vitest';
import { changedRanges } from './changed-ranges.ts';

const marked = (before, text) =>
  changedRanges({ kind: 'added', text, pair: { text: before } }).map(([from, to]) => text.slice(from, to));
const words = (count, word) => `${word} `.repeat(count);

test('changes far apart in a long line are marked each by itself', () => {
  const line = (first, second) => `${words(900, 'a')}${first} ${words(3000, 'b')}${second} ${words(900, 'c')}`;
  expect(marked(line('one', 'two'), line('1', '2'))).toEqual(['1', '2']);
});

test('a change inside one huge word is marked where it is', () => {
  const line = (middle) => `${'x'.repeat(100_000)}${middle}${'y'.repeat(100_000)}`;
  expect(marked(line('A'), line('B'))).toEqual(['xxxxByyyy']);
});

test('too many changes to compare are marked as one stretch', () => {
  expect(marked(`first ${words(200, 'a')}last`, `first ${words(200, 'b')}last`)).toEqual([`rst ${words(200, 'b')}las`]);
});

test('a mark never splits a spelled byte', () => {
  expect(marked('a \ufffd<E9> b', 'a \ufffd<E8> b')).toEqual(['\ufffd<E8>']);
  const line = (word) => `${words(300, 'a')}\ufffd<E9>${word}\ufffd<E9>${words(300, 'a')}`;
  expect(marked(line('one'), line('two'))).toEqual(['two']);
  const huge = (last) => `${words(30_000, 'a')}\ufffd<E${last}>`;
  expect(marked(`A${huge(8)}`, `B${huge(9)}`)).toEqual([`B${huge(9)}`]);
});
