import { beforeAll, expect } from 'vitest';
import { callTool, respondWith, say } from '../support/model-script.ts';
import { test } from '../support/sandbox.ts';
import { clisDir, installClis, realAgents } from './agent-clis-setup.ts';
import { deadEnd } from './sandbox-setup.ts';

beforeAll(installClis, 600_000);

/** Every reply of `realAgents` has a little over 1,000 input tokens, and so costs a little over ten cents. */
const prices = (box) => box.write('home/config.yaml', 'prices: {scripted: {input: 100, output: 0}}');
const codex = (root, extra = '') => `${root}
steps: [{id: fix, action: harness.run, with: {provider: codex, prompt: Work.}, ${extra}}]`;
const busy = () => callTool('exec_command', { cmd: 'sleep 0.3' });

test('a runaway Codex is stopped in the reply that crosses a budget in dollars, and counted once when it resumes', async ({
  box,
}) => {
  const { replies, reported, requests } = await realAgents(box, busy);
  prices(box);
  const { stderr } = await box.start(
    codex('budget: {usd: 0.25}', 'session: resume, repeat_policy: {repeat: until, condition: "false", limit: 2}'),
  );
  expect(stderr).toContain('may spend $0.25 and has spent at least 3,072 tokens, about $0.30 + unknown');
  expect(requests).toHaveLength(3);

  replies.push(say('Half.'), say('Done.'));
  await box.run(['retry', '--run-id', 'r', '--budget', 'usd=1', 'flow']);
  expect(requests.at(-1).text).toContain('Half.');
  const usage = { ...reported, calls: 3, estimated: 3, unpriced: 1, usd: expect.closeTo(reported.inputTokens / 1e4) };
  expect((await box.status()).usage).toMatchObject(usage);
  expect(JSON.parse((await box.succeeds(['spending', '--json'])).stdout).groups).toMatchObject([
    { dagName: 'flow', agent: 'codex', model: 'scripted', usage },
  ]);
});

test('a Codex in a sandbox is held to its budget too', async ({ box }) => {
  const { requests } = await realAgents(box, busy);
  prices(box);
  // A sandbox cannot enter the tests' network namespace, so it gets a network of its own.
  box.write('bin/codex', box.read('bin/codex').replace(/nsenter .*?(?= ')/, ''), 0o755);
  const model = /127\.0\.0\.1:\d+/.exec(box.read('user/.codex/config.toml'));
  const sandbox = `sandbox: {network: ['${model}'], read: ['${clisDir}']}\nenv: {${await deadEnd()}}`;
  const { stderr } = await box.start(codex(`budget: {usd: 0.15}\n${sandbox}`, 'timeout_sec: 40'));
  expect(stderr).toContain('may spend $0.15 and has spent at least 2,046 tokens');
  expect(requests).toHaveLength(2);
});

test('a Codex that meets a usage limit before any reply has cost nothing', async ({ box }) => {
  const { replies } = await realAgents(box, () => say('Done.'));
  replies.push(respondWith(429, { error: { type: 'usage_limit_reached', resets_at: 4_102_444_800 } }));
  prices(box);
  await box.start(`budget: {usd: 5}
steps: [{action: harness.run, with: {provider: codex, prompt: Work., fallback: [{provider: claude}]}}]`);
  expect((await box.status()).usage).toMatchObject({ calls: 2, uncounted: 0, unpriced: 0 });
});

test("Codex is stopped when its own configuration's model turns out to have no price", async ({ box }) => {
  const { requests } = await realAgents(box, busy);
  const { stderr } = await box.start(codex('budget: {usd: 5}'));
  expect(stderr).toContain('no price is known for model "scripted"');
  expect(requests.length).toBeLessThan(2);
});

test('two Claude Codes share a budget, and the busy one goes on with what the other left', async ({ box }) => {
  const read = callTool('Read', { file_path: box.write('notes.txt', 'notes') });
  const { reported, requests } = await realAgents(box, ({ text }) => (text.includes('Be busy') ? read : say('Done.')));
  const { stderr } = await box.start(`budget: {usd: 0.03}
type: graph
steps:
  - {id: busy, action: harness.run, with: {provider: claude, prompt: Be busy.}}
  - {id: quick, action: harness.run, with: {provider: claude, prompt: Be quick.}}`);
  expect(stderr).toContain('goes on with what the others left');
  expect(stderr).toContain('budget reached at step "busy"');
  const { usage } = await box.status();
  expect(usage).toMatchObject({ ...reported, unpriced: 0 });
  const meanReply = usage.usd / requests.length;
  expect(usage.usd).toBeGreaterThanOrEqual(0.03);
  expect(usage.usd).toBeLessThan(0.03 + 1.2 * meanReply);
});
