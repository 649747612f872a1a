import { expect, test } from 'vitest';
import { parseDuration } from './time.ts';

test.each([
  ['250ms', 250],
  ['1h30m', 5_400_000],
  ['1.1s', 1100],
  ['500us', 0.5],
  ['0', 0],
  ['-2s', -2000],
  ...['', '5', 's', '1h 2m', '1d', '1sx', '99999999999999999h'].map((text) => [text, undefined] as const),
])('%j is %s', (text, milliseconds) => {
  expect(parseDuration(text)).toBe(milliseconds);
});

test('reads days when asked', () => {
  expect(parseDuration('1d6h', { days: true })).toBe(30 * 3_600_000);
});
