import { expect } from 'vitest';
import { overStdio, RUN } from '../mcp/client.ts';
import { eventually, test } from '../support/sandbox.ts';
import { agent, init, result, review, standInClaude, untilGo } from '../usage/stand-in.ts';

const tell = (box, ...args) => box.succeeds(['tell', 'flow:r', ...args]);
const called = (box, count) => eventually(`call ${count}`, () => box.lines('calls').length >= count);

test('a message outlives the engine, reaches a script once by resuming it, and is listed for review', async ({
  box,
}) => {
  standInClaude(box, 'cat > /dev/null', init, `[ $n = 1 ] && { ${untilGo}; }`, result());
  box.workflow(`
secrets: [{name: TOKEN, provider: env, key: TOKEN}]
steps:
  - {id: fix, ${agent()}}${review('fix')}`);
  box.env.TOKEN = 'hunter2-hunter2';
  const engine = box.spawn(['start', '--run-id', 'r', 'flow']);
  await called(box, 1);
  engine.child.kill('SIGKILL');
  await engine.ended;

  const told = await tell(box, 'Use cents, $(touch pwned) and hunter2-hunter2');
  expect(told.stdout).toContain('The agent is interrupted, and resumes its conversation');
  const run = await box.reaches('waiting');
  const calls = box.lines('calls');
  expect(calls).toHaveLength(2);
  expect(calls[0]).toMatch(/^-p work --output-format/);
  expect(calls[1]).toMatch(/work .*Use cents, \$\(touch pwned\) and \*+ .*--resume talk-\d+/);
  expect(run.steps[0]).toMatchObject({ status: 'succeeded', attempts: [{}], told: [{ delivered: 'resume' }] });
  expect(box.storedWith('hunter2-hunter2')).toEqual([]);

  const byMcp = await (await overStdio(box)).execute({ action: 'tell', ...RUN, message: 'And round down' });
  expect(byMcp).toMatchObject({
    stepName: 'fix',
    arrival: 'prompt',
    description: expect.stringContaining('has ended'),
  });
  await box.succeeds(box.decision('push-back', 'review'));
  await called(box, 3);
  await box.reaches('waiting');
  expect(box.lines('calls')[2]).toContain('And round down');
  expect(box.lines('calls')[2]).not.toContain('Use cents');
  const { stdout } = await box.succeeds(['review', 'flow:r']);
  expect(stdout).toMatch(/Told to the agent\n {2}To fix, by .* delivered in an attempt's prompt\n {4}And round down/);
});

test("a child's agent that cannot be resumed gets a message with its next attempt, and may send none", async ({
  box,
}) => {
  const refused = 'reprise tell flow:r Approve 2> <root>/refused';
  box.program('house', `cat >> <root>/prompts; [ -e <root>/calls ] || ${refused}; echo x >> <root>/calls; ${untilGo}`);
  box.workflow(`
steps:
  - {id: call, action: dag.run, with: {dag: child}}
---
name: child
harnesses: {house: {binary: house, prompt_mode: stdin}}
steps:
  - {id: fix, action: harness.run, with: {provider: house, prompt: work}, repeat_policy: {repeat: while, limit: 3}}`);
  const engine = box.spawn(['start', '--run-id', 'r', 'flow']);
  await called(box, 1);
  expect(box.read('refused')).toContain('came from a coding agent');
  expect((await box.fails(['tell', 'flow:r', '--step', 'fx', 'Hello'])).stderr).toContain(
    'its agents are "fix" of child',
  );
  expect((await tell(box, 'Use cents')).stdout).toContain('takes no message while it works');
  box.write('go', '');
  expect((await engine.ended).code).toBe(0);
  expect(box.read('prompts')).toMatch(/^workwork\n\n## Messages\n\nMessage from .*:\nUse centswork$/);
  expect((await box.status()).steps[0].told).toMatchObject([{ step: 'call/fix', delivered: 'child' }]);
  expect((await box.fails(['tell', 'flow:r', 'Too late'])).stderr).toContain('has ended');
});

test('launches that messages interrupt do not use up a budget', async ({ box }) => {
  standInClaude(box, init, `[ $n -lt 4 ] && { ${untilGo}; }`, result());
  box.workflow(`budget: {usd: 5}\nsteps: [{id: fix, ${agent()}}]`);
  const engine = box.spawn(['start', '--run-id', 'r', 'flow']);
  for (const count of [1, 2, 3]) {
    await called(box, count);
    await tell(box, `Rule ${count}`);
  }
  const { code, stderr } = await engine.ended;
  expect(code, stderr).toBe(0);
  expect((await box.status()).usage).toMatchObject({ calls: 4, unpriced: 3, usd: 0.4 });
});
