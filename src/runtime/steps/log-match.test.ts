import { join } from 'node:path';
import { expect, test } from 'vitest';
import { thisSystem } from '../../process/operating-system.ts';
import { scratch } from '../../settings/scratch.fixture.ts';
import { logMatches } from './log-match.ts';

const matches = async (text, pattern) =>
  (await logMatches(thisSystem, join(scratch({ log: text }), 'log'), [pattern])) === true;
const part = 'x'.repeat(2 ** 20 - 3);

test.each([
  ['one\r\ntwo\r\n', 're:^one$', true],
  ['10%\rdone\r', 're:^done$', true],
  ['one\ntwo\n', 're:^$', false],
  ['one\ntwo', 'one\ntwo', false],
])('in %j, %j is found: %s', async (text, pattern, found) => {
  expect(await matches(text, pattern)).toBe(found);
});

test('a text is found across a cut in a long line, and a cut is no end of the line', async () => {
  expect(await matches(`${part}needle${part}`, 'needle')).toBe(true);
  expect(await matches(`${part}end-and-more`, 're:end$')).toBe(false);
  expect(await matches(`a${part}xxx end`, 're:^x')).toBe(false);
});
