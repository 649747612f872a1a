import { expect, test } from 'vitest';
import { loadSettings } from './load-settings.ts';
import { scratch, variables } from './scratch.fixture.ts';

const load = (config, host = {}) => loadSettings({ home: scratch({ 'config.yaml': config }) }, variables(host));

test("a model's name may have dots and slashes, and a variable sets the day's budget", () => {
  const config = 'budget: {usd_per_day: 50}\nprices: {local/qwen3.5: {input: 0, output: 1.5, cache_read: 0}}';
  expect(load(config)).toMatchObject({ usdPerDay: 50, prices: { 'local/qwen3.5': { output: 1.5, cacheRead: 0 } } });
  expect(load(config, { REPRISE_BUDGET_USD_PER_DAY: '7.5' }).usdPerDay).toBe(7.5);
});

test.each([
  ['budget: {usd: 50}', 'budget.usd is unknown'],
  ['budget: 50', 'budget must be a map'],
  ['budget: {usd_per_day: $50}', 'must be a number of dollars above 0'],
  ['budget: {usd_per_day: 0}', 'must be a number of dollars above 0'],
  ['prices: {m: {input: 1}}', 'prices.m.output must be a number'],
  ['prices: {m: {input: -1, output: 1}}', 'prices.m.input must be a number'],
  ['prices: {m: {input: 1, output: 1, cached: 1}}', 'prices.m must be a map with input and output'],
])('%s is refused', (config, reason) => {
  expect(() => load(config)).toThrow(reason);
});
