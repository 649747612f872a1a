import { expect, test } from 'vitest';
import { Throttle } from './throttle.ts';

test('a key waits until its oldest counted try leaves the window', () => {
  const throttle = new Throttle(2, 100);
  throttle.count('a', 0);
  throttle.count('a', 10)();
  expect(throttle.waitMs('a', 20)).toBe(0);
  throttle.count('a', 20);
  expect([throttle.waitMs('a', 30), throttle.waitMs('b', 30), throttle.waitMs('a', 100)]).toEqual([70, 0, 0]);
});
