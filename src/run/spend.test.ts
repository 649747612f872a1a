import { expect, test } from 'vitest';
import { parseBudget, reachedLimit } from './budget.ts';
import { describeSpend, reportedSince, spendOf, sumSpend } from './spend.ts';

const tokens = (input) => ({ input, output: 0, cached: 0 });

test.each([
  [[{ tokens: tokens(1234567), usd: 12.345 }], '1,234,567 tokens, $12.35'],
  [[{ tokens: tokens(5), usd: 0.00042 }], '5 tokens, $0.00042'],
  [[{ tokens: tokens(5), usd: 0.05 }], '5 tokens, $0.05'],
  [[{ tokens: tokens(0), usd: 0 }], '0 tokens, $0.00'],
  [[{ tokens: tokens(5) }], '5 tokens, cost unknown'],
  [
    [
      { tokens: tokens(5), usd: 1, isEstimate: true },
      { tokens: tokens(5), usd: 1 },
    ],
    '10 tokens, about $2.00',
  ],
  [[{}], 'tokens unknown, cost unknown'],
  [[{ tokens: tokens(5), usd: 1 }, {}], 'at least 5 tokens, $1.00 + unknown'],
])('%j reads as %s', (calls, text) => {
  expect(describeSpend(sumSpend(calls.map(spendOf)))).toBe(text);
});

test('ten calls of ten cents reach a budget of a dollar, and nine do not', () => {
  const after = (count) => ({
    budget: { usd: 1 },
    ledger: { total: sumSpend(Array(count).fill(spendOf({ usd: 0.1 }))) },
  });
  expect([reachedLimit(after(9)), reachedLimit(after(10))]).toEqual([undefined, 'usd']);
});

test('calls that were stopped do not use up a budget, if their replies were priced until then', () => {
  const after = (call) =>
    reachedLimit({ budget: { usd: 9 }, ledger: { total: sumSpend(Array(3).fill(spendOf(call))) } });
  const stopped = { tokens: tokens(5), isPartial: true };
  expect([after(stopped), after({ ...stopped, usd: 1, isEstimate: true })]).toEqual(['usd', undefined]);
});

test('a running total that has shrunk was started again', () => {
  const earlier = { tokens: tokens(100), usd: 1 };
  expect(reportedSince({ tokens: tokens(150), usd: 1.5 }, earlier)).toEqual({ tokens: tokens(50), usd: 0.5 });
  expect(reportedSince({ tokens: tokens(30), usd: 0.2 }, earlier)).toEqual({ tokens: tokens(30), usd: 0.2 });
});

test('a budget is read from one flag or several', () => {
  expect([parseBudget(['tokens=5, usd=.5']), parseBudget(['usd=0.5', 'tokens=5'])]).toEqual(
    Array(2).fill({ tokens: 5, usd: 0.5 }),
  );
  for (const text of ['', '5', 'tokens=1.5', 'usd=-1', 'usd=1,5'])
    expect(() => parseBudget([text])).toThrow('invalid budget');
});
