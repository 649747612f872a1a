import { expect, test } from 'vitest';
import { parseShebang } from './shebang.ts';

test.each([
  [' /bin/sh \t -eu ', ['/bin/sh', '-eu']],
  [`a 'b \\c' "d \\" e"`, ['a', 'b \\c', 'd " e']],
  [`a\\ b '' "" c'd'`, ['a b', '', '', 'cd']],
  ['a $HOME ~ * "it\'s"', ['a', '$HOME', '~', '*', "it's"]],
])('splits %j', (line, [program, ...args]) => {
  expect(parseShebang(line)).toEqual({ program, args });
});

test.each([
  ['', 'shebang line has no interpreter command'],
  ["'' a", 'shebang line has no interpreter command'],
  ["a 'b", 'unterminated single quote'],
  ['a "b', 'unterminated double quote'],
  ['a \\', 'trailing unpaired backslash'],
])('refuses %j', (line, fragment) => {
  expect(() => parseShebang(line)).toThrow(fragment);
});
