import { expect, test } from 'vitest';
import { refuseSplitSecrets, splitParallelItems } from './parallel-items.ts';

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

const check = (secret, text) => () => refuseSplitSecrets(text, splitParallelItems(text), new Map([['KEY', secret]]));

test.each([
  ['one,two', 'one,two,three'],
  ['{"a":"one"}', '[{"a":"one"}]'],
  ['one two', '"one two" one two'],
])('the secret %j is split by the list %j', (secret, text) => {
  expect(check(secret, text)).toThrow('would split the secret KEY');
});

test.each([
  ['token\n', 'token\nother'],
  ['say "hi"', '["say \\"hi\\""]'],
  ['token', '[{"token":["a token"]}]'],
  ['1', '[1, 21]'],
])('the secret %j stays whole in the list %j', (secret, text) => {
  expect(check(secret, text)).not.toThrow();
});
