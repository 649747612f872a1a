import { expect } from 'vitest';
import { test } from '../support/sandbox.ts';
import { serving } from '../support/server.ts';
import { agent, init, result, says, standInClaude } from './stand-in.ts';

test('the API, metrics and history give usage, with null for what is unknown, and a retry raises the budget', async ({
  box,
}) => {
  standInClaude(box, init, says("take '$n'"), result());
  box.program('pi', 'echo plain');
  box.workflow('steps: [{action: harness.run, with: {provider: pi, prompt: p}}]', 'plain');
  await box.succeeds(['start', '--run-id', 'p', 'plain']);
  const { api } = await serving(
    box,
    `budget: {usd: 0.5}\nsteps: [{id: fix, ${agent()}, repeat_policy: {repeat: while, condition: 'test $(wc -l < <root>/calls) -lt 3'}}]`,
  );
  const failed = await api.run('failed');
  expect(failed).toMatchObject({ budget: { usd: 0.5 }, usage: { calls: 2, inputTokens: 2000, usd: 0.8, unpriced: 0 } });
  expect(failed.nodes[0].attempts.map(({ usage }) => usage?.usd)).toEqual([0.4, 0.4, undefined]);
  expect((await api.get('/dag-runs/flow/r/steps/fix/log?stream=activity&attempt=2')).content).toBe('says: take 2');

  for (const budget of [{ usd: 0.7 }, { usd: -1 }, { dollars: 5 }]) {
    expect((await api.send('POST', '/dag-runs/flow/r/retry', { budget })).status).toBe(400);
  }
  await api.post('/dag-runs/flow/r/retry', { budget: { usd: 5 } });
  await api.until('succeeded');

  const listed = [{ usage: { usd: 1.2 } }, { usage: { calls: 1, inputTokens: null, usd: null, unpriced: 1 } }];
  expect((await api.get('/dag-runs?fromDate=1')).dagRuns).toMatchObject(listed);
  expect(JSON.parse((await box.succeeds(['history', '--format', 'json'])).stdout)).toMatchObject(listed);
  expect((await box.succeeds(['history'])).stdout).toMatch(
    /USAGE\n.*3,000 tokens, \$1\.20\n.*tokens unknown, cost unknown\n/,
  );
  expect((await api.get('/metrics')).match(/^reprise_(tokens|cost|unpriced).*/gm)).toEqual([
    'reprise_tokens_total{dag="flow",kind="input"} 3000',
    'reprise_tokens_total{dag="flow",kind="output"} 0',
    'reprise_cost_usd_total{dag="flow"} 1.2',
    'reprise_unpriced_calls_total{dag="flow"} 0',
    'reprise_unpriced_calls_total{dag="plain"} 1',
  ]);
});
