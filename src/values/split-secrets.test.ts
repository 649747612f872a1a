import { expect, test } from 'vitest';
import { splitParallelItems } from './parallel-items.ts';
import { refuseSplitSecrets } from './split-secrets.ts';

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
