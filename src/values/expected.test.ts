import { expect, test } from 'vitest';
import { checkExpected, matchesExpected, resolveExpected } from './expected.ts';
import { scopeOf } from './scope.fixture.ts';

test.each([
  ['a\r\nok\r\n', 'ok', true],
  [' ok', 'ok', false],
  ['a\nwarning: b', 're:^warn', true],
  ['a\nb', 're:a.b', false],
  ['', 're:^$', true],
  ['a\n', 're:^$', false],
  ['OK', 're:(?i)ok', true],
  [`${'a'.repeat(5000)}!`, 're:^(a+)+$', false],
  [' 81\n', 'num:>80', true],
  ['80', 'num:>80', false],
  ['80.0', 'num: >= 80', true],
  ['-1e2', 'num:<-99.5', true],
  ['3', 'num:<=2', false],
])('matchesExpected, row %#', (value, pattern, matches) => {
  expect(matchesExpected(value, pattern)).toBe(matches);
});

test.each(['unknown', '', '1\n2', 'NaN', 'Infinity', '0x10', '1e999'])('%j is not a number', (value) => {
  expect(() => matchesExpected(value, 'num:>80')).toThrow(/"num:>80" failed: the value .* is not a number/);
});

test.each([
  ['re:', 'regexp is empty'],
  ['re:(', 'regexp is invalid'],
  ['re:(a)\\1', 'regexp is invalid'],
  ...['num:', 'num:5', 'num:==5', 'num:>', 'num:>x', 'num:>Inf', 'num:>1${X}'].map((pattern) => [
    pattern,
    'numeric comparison is invalid',
  ]),
])('refuses %s', (pattern, message) => {
  expect(checkExpected(pattern)).toContain(message);
});

test.each(['text (', 're:a+', 'num:>= .5', 'num:<${params.max}', 'num:>$MAX'])('accepts %s', (pattern) => {
  expect(checkExpected(pattern)).toBeUndefined();
});

test('only a threshold is resolved, and only to a number', async () => {
  const scope = scopeOf({ params: { max: ' 5\n', sly: '=5' } });
  expect(await resolveExpected('num:> ${params.max}', scope)).toBe('num:>5');
  expect(await resolveExpected('${params.max}', scope)).toBe('${params.max}');
  await expect(resolveExpected('num:>${params.sly}', scope)).rejects.toThrow('threshold "=5" is not a number');
  await expect(resolveExpected('num:>${params.none}', scope)).rejects.toThrow('unresolved reference');
});
