import { expect } from 'vitest';
import { overStdio } from '../mcp/client.ts';
import { test } from '../support/sandbox.ts';
import { serving } from '../support/server.ts';
import { init, result, standInClaude } from './stand-in.ts';

test('a run with a child and its fork count once each, on every interface, after they are deleted', async ({ box }) => {
  standInClaude(box, init, 'echo more >> app.txt', result({ usd: 0.5 }));
  await box.start(`
type: chain
workspace: { repo: "${box.repository({ 'app.txt': 'one\n' })}" }
sandbox: false
steps:
  - { id: write, action: dag.run, with: { dag: child } }
  - { id: review, action: human.task, with: { prompt: Land?, push_back: { rewind_to: write } } }
---
name: child
steps: [{ action: harness.run, with: { provider: claude, prompt: work } }]`);
  await box.succeeds(['fork', 'flow:r', '--round', '1', '--run-id', 'f']);
  await box.succeeds(['human-task', 'complete', '--step', 'review', 'flow:f']);
  await box.succeeds(['stop', 'flow:r']);
  await box.reaches('succeeded', 'flow', 'f');
  await box.settles();
  await box.succeeds(['cleanup', '--yes', 'flow']);
  expect(await box.status()).toBeUndefined();

  const figures = {
    total: {
      runs: 2,
      outcomes: { accepted: 1, dropped: 1 },
      acceptedAtOnce: { rate: 1, of: 1 },
      cost: { usdPerAccepted: 0.5, runs: 2 },
      waitingForAgents: { runs: 1 },
      waitingForPeople: { runs: 2 },
    },
    byWorkflow: [{ name: 'flow', runs: 2 }],
  };
  const { api } = await serving(box, 'steps: [{run: "true"}]');
  await api.run('succeeded');
  expect(await api.get('/insights')).toMatchObject(figures);
  expect(await (await overStdio(box)).read({ target: 'insights', query: 'days=2' })).toMatchObject(figures);
  const { stdout } = await box.succeeds(['insights']);
  expect(stdout).toMatch(/^2 runs since .*: 1 accepted, 1 dropped\n/);
  expect(stdout).toMatch(/\nclaude +1 +- +- +- \(\$0\.50 in 1 run\)/);
});
