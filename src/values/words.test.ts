import { expect, test } from 'vitest';
import { splitWords } from './words.ts';

test.each([
  [' a\tb  c ', ['a', 'b', 'c']],
  [`'a \\b' "c \\" d"e f\\ g`, ['a \\b', 'c " de', 'f g']],
  [`'' ""`, ['', '']],
  ['$HOME * `a`', ['$HOME', '*', '`a`']],
])('splits %j', (text, words) => {
  expect(splitWords(text)).toEqual(words);
});

test.each([
  ["'a", 'unterminated single quote'],
  ['"a', 'unterminated double quote'],
  ['a\\', 'trailing unpaired backslash'],
])('refuses %j', (text, message) => {
  expect(() => splitWords(text)).toThrow(message);
});
