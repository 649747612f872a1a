import { expect, test } from 'vitest';
import { splitParallelItems } from './parallel-items.ts';

test.each([
  [' ["a b", 1, {"k": true}] ', ['a b', 1, { k: true }]],
  ['[12345678901234567891]', ['12345678901234567891']],
  ['{"k": 1}', [{ k: 1 }]],
  ['a, b\r\n\r\n c ', ['a, b', 'c']],
  ['"a b" c "d,e"', ['a b', 'c', 'd,e']],
  ['"a b", c,"d"', ['a b', 'c', 'd']],
  ['a b, c,,d|e', ['a b', 'c', 'd|e']],
  ['a,b|c', ['a,b', 'c']],
  ['a  [b', ['a', '[b']],
  [' ', []],
])('splits %j', (text, items) => {
  expect(splitParallelItems(text)).toEqual(items);
});
