import { expect, onTestFinished } from 'vitest';
import { overStdio } from '../mcp/client.ts';
import { ACP_AGENT } from '../support/acp-agent.ts';
import { say } from '../support/model-script.ts';
import { startModelServer } from '../support/model-server.ts';
import { eventually, test } from '../support/sandbox.ts';
import { serving } from '../support/server.ts';
import { agent, dimeAReply, init, result, standInClaude, untilGo, works } from './stand-in.ts';

const spending = async (box) => JSON.parse((await box.succeeds(['spending', '--json'])).stdout);
const each = (count, more = '') =>
  `steps: [{id: each, foreach: {items: [${[...Array(count).keys()]}], max_concurrent: ${count}, steps: [{id: fix, ${agent(more)}}]}}]`;

test('ten agents side by side are handed five dollars between them', async ({ box }) => {
  const allStarted = 'until [ $(wc -l < <root>/calls) -ge 10 ]; do sleep 0.2; done';
  box.program('claude', ['echo "$*" >> <root>/calls', allStarted, init, result()].join('\n'));
  await box.start(`budget: {usd: 5}\n${each(10)}`);
  expect(box.lines('calls').map((call) => /--max-budget-usd (\S+)/.exec(call)?.[1])).toEqual(Array(10).fill('0.5'));
});

test('an agent that ignores its cap is stopped by what another has spent and not yet reported', async ({ box }) => {
  box.write('home/config.yaml', dimeAReply);
  standInClaude(box, init, works('a'), works('b'), works('c'), 'sleep 600');
  await box.start(`budget: {usd: 0.55}\n${each(2, ', max_budget_usd: 9')}`);
  const { error, usage } = await box.status();
  expect(error).toContain('may spend $0.55 and has spent');
  expect(usage).toMatchObject({ calls: 2, usd: 0.6, estimated: 2, unpriced: 2 });
});

test('with its engine dead an agent is held to its share, and the next engine counts what it spent', async ({
  box,
}) => {
  box.write('home/config.yaml', dimeAReply);
  standInClaude(box, init, works('a'), untilGo, works('b'), works('c'), 'sleep 600');
  box.workflow(`budget: {tokens: 5000}\n${each(2)}`);
  const engine = box.spawn(['start', '--run-id', 'r', 'flow']);
  await eventually('both first replies', async () => (await spending(box)).usage?.usd === 0.2);
  engine.child.kill('SIGKILL');
  await engine.ended;
  box.write('go', '');
  await eventually('both to be stopped', () => !box.processes().some(({ command }) => command.includes('bin/claude')));
  await box.fails(['retry', '--run-id', 'r', 'flow']);
  expect((await spending(box)).usage).toMatchObject({ calls: 2, inputTokens: 6000 });
  expect((await box.status()).error).toContain('may spend 5,000 tokens');
});

test('an agent whose keeper dies still counts for what it had used', async ({ box }) => {
  box.write('home/config.yaml', dimeAReply);
  standInClaude(box, init, works('a'), untilGo, 'kill -9 $PPID');
  const running = box.start(`budget: {usd: 5}\nsteps: [{id: fix, ${agent()}}]`);
  await eventually('its reply', async () => box.exists('calls') && (await spending(box)).usage?.usd === 0.1);
  box.write('go', '');
  await running;
  expect((await box.succeeds(['status', 'flow'])).stdout).toContain('at least 1,000 tokens, about $0.10 + unknown');
});

test("chat steps are priced, and a day's budget holds over runs that have been deleted", async ({ box }) => {
  const server = await startModelServer({ ...say('fine'), tokens: { prompt: 1000, cached: 0, completion: 0 } });
  onTestFinished(() => server.close());
  const ask = (model) => `params: {model: ${model}}
steps: [{id: ask, action: chat.completion, with: {provider: local, model: ${model}, base_url: ${server.url}, prompt: Hi}}]`;
  box.write('home/config.yaml', `budget: {usd_per_day: 0.1}\n${dimeAReply}`);
  expect((await box.start(ask('other'))).stderr).toContain('no price is known for model "local/other"');
  box.workflow(ask('m'));
  await box.succeeds(['start', '--run-id', 'paid', 'flow']);
  expect((await box.succeeds(['status', 'flow'])).stdout).toContain('usage: 1,000 tokens, about $0.10');

  await box.succeeds(['cleanup', '--yes', 'flow']);
  expect(await box.status('flow', 'paid')).toBeUndefined();
  const { api } = await serving(box, ask('m'));
  expect((await api.run('failed')).error).toContain('all runs together may spend $0.10 a day');
  expect(server.requests).toHaveLength(1);
  const day = {
    usdPerDay: 0.1,
    groups: [{ dagName: 'flow', model: 'local/m', usage: { calls: 1, usd: 0.1, estimated: 1 } }],
  };
  expect(await api.get('/spending')).toMatchObject(day);
  expect(await (await overStdio(box)).read({ target: 'spending', query: 'days=2' })).toMatchObject(day);
  expect((await box.succeeds(['spending'])).stdout).toMatch(
    /24 hours: 1,000 tokens, about \$0\.10\nbudget: \$0\.10 a day/,
  );
});

test("a day's budget admits a free agent that reports nothing, and not twice one whose tokens have no price", async ({
  box,
}) => {
  box.write(
    'home/config.yaml',
    'budget: {usd_per_day: 5}\nprices: {free: {input: 0, output: 0}, m: {input: 100, output: 0}}',
  );
  box.program('aider', 'true');
  box.write('agent.cjs', ACP_AGENT);
  box.write('go', '');
  const start = (id, inputs) => {
    box.workflow(`
harnesses: {any: {protocol: acp, binary: ${process.execPath}, prefix_args: [<root>/agent.cjs, <root>]}}
steps: [{action: harness.run, with: {prompt: work, ${inputs}}}]`);
    return box.run(['start', '--run-id', id, 'flow']);
  };
  expect((await start('paid', 'provider: aider, model: m')).stderr).toContain('usd_per_day in config.yaml could not');
  expect((await start('free', 'provider: aider, model: free')).code).toBe(0);

  const acp = 'provider: any, acp_permission: allow';
  expect((await start('first', acp)).code).toBe(0);
  expect((await start('second', acp)).stderr).toContain("no price is known for the agent's model");
  expect((await start('priced', `${acp}, model: m`)).stdout).toContain('105 tokens, about $0.01');
});
