import { expect, onTestFinished } from 'vitest';
import { callTool, say } from '../support/model-script.ts';
import { startModelServer } from '../support/model-server.ts';
import { eventually, test } from '../support/sandbox.ts';
import { statusesOf } from '../support/scenarios.ts';
import { agent, init, result, review, says, standInClaude, untilGo } from './stand-in.ts';

const retry = (...flags) => ['retry', '--run-id', 'r', ...flags, 'flow'];
const capsOf = (box) => box.lines('calls').map((call) => /--max-budget-usd (\S+)/.exec(call)?.[1]);

async function model(script) {
  const server = await startModelServer(script);
  onTestFinished(() => server.close());
  return { server, llm: `llm: {provider: local, model: small, base_url: ${server.url}}` };
}

test('no policy carries a run past its budget, and a retry that raises it does', async ({ box }) => {
  standInClaude(box, init, result());
  const { code, stderr } = await box.start(`
budget: {usd: 1}
retry_policy: {limit: 3}
handler_on: {failure: {run: touch <root>/told}}
steps:
  - id: fix
    action: harness.run
    with: {provider: claude, prompt: work, fallback: [{provider: claude}]}
    repeat_policy: {repeat: until, condition: test -e <root>/go, limit: 9}
    retry_policy: {limit: 2, interval_sec: 0}
    continue_on: {failure: true, mark_success: true}
  - {id: ship, depends: fix, run: 'true'}`);
  expect(code).toBe(1);
  expect(stderr).toContain(
    'budget reached at step "fix": run flow:r may spend $1.00 and has spent 3,000 tokens, $1.20 ("fix": 3,000 tokens, $1.20)',
  );
  expect(capsOf(box)).toEqual(['1', '0.6', '0.2']);
  const view = await box.status();
  expect(statusesOf(view)).toEqual({ fix: 'failed', ship: 'not_started', onFailure: 'succeeded' });
  expect(JSON.stringify(view)).not.toMatch(/retryAt|nextRetry/i);

  await box.fails(retry());
  for (const [budget, reason] of [
    ['usd=1.1', 'usd must exceed what run flow:r has spent'],
    ['tokens=5000', 'has no tokens budget to raise'],
    ['usd=lots', 'invalid budget "usd=lots"'],
  ]) {
    expect((await box.fails(retry('--budget', budget))).stderr).toContain(reason);
  }
  expect(box.lines('calls')).toHaveLength(3);

  box.write('go', '');
  await box.succeeds(retry('--budget', 'usd=2'));
  expect(capsOf(box).at(-1)).toBe('0.8');
  expect(await box.status()).toMatchObject({ status: 'succeeded', budget: { usd: 2 }, usage: { usd: 1.6 } });
});

test("the budget is checked before a fallback, and a step's own lower cap stays", async ({ box }) => {
  standInClaude(box, init, result(), 'exit 1');
  await box.start(
    `budget: {usd: 0.3}\nsteps: [{id: fix, ${agent(', max_budget_usd: 0.1, fallback: [{provider: claude}]')}}]`,
  );
  expect(capsOf(box)).toEqual(['0.1']);
  expect((await box.status()).error).toContain('budget reached');
});

test('what was spent survives a wait for a person', async ({ box }) => {
  standInClaude(box, init, result());
  await box.start(`budget: {tokens: 1000}\nsteps:\n  - {id: fix, ${agent()}}${review('fix')}`);
  await box.succeeds(box.decision('push-back', 'review'));
  expect((await box.reaches('failed')).error).toContain('may spend 1,000 tokens');
  expect(box.lines('calls')).toHaveLength(1);
});

test("a grandchild is held to the root's budget, with what a sibling that still runs has spent", async ({ box }) => {
  standInClaude(box, init, result());
  box.workflow(`
budget: {tokens: 2000}
steps:
  - {id: left, action: dag.run, with: {dag: lingers}}
  - {id: right, depends: [], action: dag.run, with: {dag: middle}, continue_on: {failure: true, mark_success: true}}
---
name: lingers
steps:
  - {id: one, ${agent()}}
  - {id: stay, depends: one, run: 'touch <root>/go; until [ -e <root>/leave ]; do sleep 0.05; done'}
---
name: middle
steps:
  - {id: hold, run: '${untilGo}'}
  - {id: call, depends: hold, action: dag.run, with: {dag: twice}}
---
name: twice
steps:
  - {id: first, ${agent()}}
  - {id: second, depends: first, ${agent()}}`);
  await box.fails(['start', '--run-id', 'r', 'flow']);
  const view = await box.status();
  expect(view.error).toContain('budget reached at step "right": run flow:r may spend 2,000 tokens');
  expect(statusesOf(view)).toEqual({ left: 'aborted', right: 'failed' });
  expect(view.steps.map(({ usage }) => usage.inputTokens)).toEqual([1000, 1000]);

  box.write('leave', '');
  await box.succeeds(retry('--budget', 'tokens=9000'));
  expect((await box.status()).usage).toMatchObject({ calls: 3, inputTokens: 3000 });
  expect(box.lines('calls')).toHaveLength(3);
});

test("a child's own budget fails the child, and is raised there", async ({ box }) => {
  standInClaude(box, init, result());
  await box.start(`steps: [{id: call, action: dag.run, with: {dag: twice}}]
---
name: twice
budget: {tokens: 1000}
steps:
  - {id: first, ${agent()}}
  - {id: second, depends: first, ${agent()}}`);
  const [{ id }] = (await box.status()).steps[0].children;
  await box.succeeds(retry('--sub-run-id', id, '--budget', 'tokens=5000'));
  expect(await box.status()).toMatchObject({ status: 'succeeded', usage: { calls: 2 } });
});

test('a loop body that a push-back threw away still counts, and a mixed cost says that part is unknown', async ({
  box,
}) => {
  const { llm } = await model(say('fine'));
  standInClaude(box, init, result());
  await box.start(`${llm}
steps:
  - id: each
    foreach:
      items: [a, b]
      steps:
        - {id: fix, ${agent()}}
        - {id: ask, action: chat.completion, with: {prompt: Well?}}${review('each')}`);
  await box.succeeds(box.decision('push-back', 'review'));
  await eventually('the second round', async () => (await box.status()).steps[1].task.rounds.length === 2);
  const { stdout } = await box.succeeds(['status', 'flow']);
  expect(stdout).toContain('usage: 4,440 tokens, $1.60 + unknown');
  expect(stdout).toContain('work for round 2: 2,220 tokens, $0.80 + unknown');
});

test.for([
  ['tokens', 200],
  ['usd', 0.02],
])(
  'an agent DAG is stopped at its %s before a model call, and goes on from there',
  async ([limit, amount], { box }) => {
    box.write('home/config.yaml', 'prices: {small: {input: 100, output: 0}}');
    const done = callTool('set_task_status', { task: 'goal', status: 'completed', reason: 'ran' });
    const { server, llm } = await model([callTool('work'), callTool('work'), done, say('Finished.')]);
    await box.start(`type: agent
${llm}
budget: {${limit}: ${amount}}
tasks: [{name: goal, description: The work is done.}]
steps: [{id: work, run: 'true'}]`);
    expect(await box.status()).toMatchObject({
      status: 'failed',
      usage: { calls: 2, inputTokens: 200, outputTokens: 20, usd: 0.02 },
    });
    expect(server.requests).toHaveLength(2);
    await box.succeeds(retry('--budget', `${limit}=1000`));
    expect((await box.status()).usage.calls).toBe(server.requests.length);
  },
);

test("a chat step's tool loop is stopped between two calls, and tries no other model", async ({ box }) => {
  const { server } = await model(callTool('tool'));
  const entry = `{provider: local, name: small, base_url: ${server.url}}`;
  await box.start(`budget: {tokens: 300}
steps: [{id: ask, action: chat.completion, with: {prompt: Go., tools: [tool], model: [${entry}, ${entry}]}}]
---
name: tool
steps: [{run: 'true'}]`);
  expect(server.requests).toHaveLength(3);
  expect((await box.status()).steps[0]).toMatchObject({
    status: 'failed',
    error: expect.stringContaining('budget reached'),
  });
});

test('a provider that turns out at run time to report no cost is not started under a usd budget', async ({ box }) => {
  box.program('aider', 'touch <root>/started');
  const { stderr } = await box.start(`budget: {usd: 5}
params: {agent: aider}
steps: [{id: fix, action: harness.run, with: {provider: '\${params.agent}', prompt: work}}]`);
  expect(stderr).toContain('provider "aider" does not report its cost');
  expect(box.exists('started')).toBe(false);
});

test("an agent in another file that reports no tokens is not started under its parent's budget", async ({ box }) => {
  box.program('aider', 'touch <root>/started');
  const inner = box.write('inner.yaml', 'steps: [{action: harness.run, with: {provider: aider, prompt: work}}]');
  const { code, stderr } = await box.start(`budget: {tokens: 5000}\nsteps: [{action: dag.run, with: {dag: ${inner}}}]`);
  expect(code).toBe(1);
  expect(stderr).toContain('provider "aider" does not report its tokens');
  expect(box.exists('started')).toBe(false);
});

const killedAgain = (budget) => `budget: {${budget}}
steps: [{id: fix, ${agent()}, retry_policy: {limit: 9, interval_sec: 0}}]`;

test('the tokens of an agent that was killed count', async ({ box }) => {
  standInClaude(box, init, says('working', 'm', 600), 'kill -9 $$');
  await box.start(killedAgain('tokens: 1000'));
  expect((await box.status()).error).toContain('may spend 1,000 tokens and has spent at least 1,200 tokens');
  expect(box.lines('calls')).toHaveLength(2);
});

test.for([
  ['usd', 'cost'],
  ['tokens', 'tokens'],
])('attempts that a %s budget cannot see end after three, until it is set again', async ([limit, figure], { box }) => {
  standInClaude(box, init, 'kill -9 $$');
  await box.start(killedAgain(`${limit}: 5`));
  expect((await box.status()).error).toContain(`3 calls did not report their full ${figure}`);
  await box.fails(retry());
  expect(box.lines('calls')).toHaveLength(3);
  await box.fails(retry('--budget', `${limit}=5`));
  expect(box.lines('calls')).toHaveLength(6);
});

test('an agent that times out in each turn of a repeat is stopped by a usd budget', async ({ box }) => {
  standInClaude(box, init, 'sleep 600');
  await box.start(`budget: {usd: 5}
steps:
  - {id: loop, action: dag.run, with: {dag: turn}, repeat_policy: {repeat: until, condition: 'false', limit: 9}}
---
name: turn
steps: [{id: fix, ${agent()}, timeout_sec: 2, continue_on: {failure: true, mark_success: true}}]`);
  expect(await box.status()).toMatchObject({
    error: expect.stringContaining('3 calls did not report their full cost'),
    usage: { calls: 3 },
  });
});

test.for([
  ['budget: {tokens: 5}', agent(', fallback: [{provider: aider}]'), 'provider "aider" does not report its tokens'],
  ['budget: {tokens: 5}', agent(', output_format: json'), 'set no output format, or remove budget'],
  ['budget: {tokens: 5}', 'action: dag.run, with: {dag: inner}', 'provider "goose" does not report its tokens'],
  ['budget: {usd: 5}', agent(', fallback: [{provider: aider}]'), 'provider "aider" does not report its cost'],
  ['budget: {usd: 5}', agent(', output_format: json'), 'with an output format of its own'],
  ['budget: {usd: 5}', 'action: dag.run, with: {dag: inner}', 'provider "goose" does not report its cost'],
  ['budget: {}', agent(), 'budget needs tokens, usd or both'],
  ['budget: {usd: 0}', agent(), 'usd must be above 0'],
  ['budget: {token: 5}', agent(), 'tokens'],
  ['', 'session: resume, run: ls', 'only harness.run has a conversation'],
  ['', 'session: resume, action: harness.run, with: {provider: aider, prompt: p}', 'cannot continue a conversation'],
  ['', `session: again, ${agent()}`, 'fresh, resume'],
])('%s with {%s} is refused at load', async ([root, step, reason], { box }) => {
  const child = 'name: inner\nsteps: [{action: harness.run, with: {provider: goose, prompt: p}}]';
  expect((await box.start(`${root}\nsteps: [{id: fix, ${step}}]\n---\n${child}`)).stderr).toContain(reason);
  expect(await box.status()).toBeUndefined();
});
