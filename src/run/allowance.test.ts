import { expect, test } from 'vitest';
import { allowanceOf } from './allowance.ts';
import { spendOf } from './spend.ts';

test('an agent may use what it has, and the least that any budget has left or shares out', () => {
  const day = { budget: { usd: 50 }, total: spendOf({ usd: 44 }), agents: 12 };
  const run = { budget: { usd: 5, tokens: 100 }, total: spendOf({ usd: 3 }), agents: 2 };
  expect(allowanceOf([day, run], { usd: 1 })).toEqual({
    most: { usd: 3, tokens: 100 },
    share: { usd: 1.5, tokens: 50 },
  });
  expect(allowanceOf([{ ...day, budget: { usd: 40 } }], { usd: 1 }).most).toEqual({ usd: 1 });
});
