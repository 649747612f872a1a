import { beforeAll, expect, test } from 'vitest';
import { PriceList } from './price-list.ts';

const prices = new PriceList({
  'openai/gpt-5': { input: 1, output: 2, cacheRead: 0.5 },
  tiny: { input: 0, output: 0 },
});
const sonnet = { name: 'claude-sonnet-4-5-20250929' };
const input = (count) => ({ input: count, output: 0, cached: 0 });

beforeAll(() => prices.load());

test('each kind of token has its own rate', () => {
  const tokens = { input: 100_000, cached: 10_000, written: 10_000, output: 1000 };
  expect(prices.ofReply(sonnet, tokens)).toBeCloseTo(0.08 * 3 + 0.01 * 0.3 + 0.01 * 3.75 + 0.001 * 15, 9);
  expect(prices.ofReply({ provider: 'openai', name: 'gpt-5' }, tokens)).toBeCloseTo(0.09 + 0.005 + 0.002, 9);
});

test('one long prompt pays the higher rate, and a sum of prompts does not', () => {
  expect(prices.ofReply(sonnet, input(1e6))).toBeCloseTo(6);
  expect(prices.ofSum(sonnet, input(1e6))).toBeCloseTo(3);
});

test('a model with no price is unknown, and one that is free is not', () => {
  const models = [{ name: 'constructor' }, { provider: 'local', name: 'gpt-4o' }, { provider: 'local', name: 'tiny' }];
  expect(models.map((model) => prices.ofReply(model, input(5)))).toEqual([undefined, undefined, 0]);
});

test('a Claude that is newer than the table stands nearest to the latest of its family', () => {
  expect(prices.nearest('claude-opus-99-1')).toMatch(/^claude-opus-([5-9]|\d\d)/);
  expect([sonnet.name, 'mystery-model-1'].map((name) => prices.nearest(name))).toEqual([
    sonnet.name,
    'mystery-model-1',
  ]);
});
