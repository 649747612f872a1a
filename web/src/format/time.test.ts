import { expect, test } from 'vitest';
import { formatAge, formatDuration, parseInstant } from './time.ts';

test.each([
  [-5, '<1s'],
  [999, '<1s'],
  [59_999, '59s'],
  [60_000, '1m'],
  [3_725_000, '1h 2m'],
  [90_000_000, '1d 1h'],
])('%i ms is %s', (ms, text) => {
  expect(formatDuration(ms)).toBe(text);
});

test('an age may lie ahead', () => {
  expect([30_000, 3_725_000, -30_000, -7_200_000].map(formatAge)).toEqual([
    'just now',
    '1h ago',
    'in under a minute',
    'in 2h',
  ]);
});

test("the API's unset times are no time", () => {
  expect(['', '-', undefined].map(parseInstant)).toEqual([undefined, undefined, undefined]);
});
