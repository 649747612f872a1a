import { expect, test } from 'vitest';
import { resetTimeIn } from './codex-reset.ts';

test.for([
  ['Upgrade, or try again at 5:14 AM.', new Date(2027, 0, 4, 5, 15)],
  ['Try again at 12:59 PM.', new Date(2027, 0, 4, 13, 0)],
  ['Try again at Mar 2nd, 2027 12:05 AM.', new Date(2027, 2, 2, 0, 6)],
  ['Try again later.', undefined],
])('%s', ([message, reset]) => {
  expect(resetTimeIn(message, new Date(2027, 0, 4, 1).getTime())).toBe(reset?.getTime());
});
