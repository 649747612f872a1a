import { expect } from 'vitest';
import { callTool, refuse } from '../support/model-script.ts';
import { ask, batch, probe, retry, settle, start, statusesOf, systemOf, test, timelineOf } from './support.ts';

const gate = (verb, step, ...flags) => ['approval', verb, '--run-id', 'r', '--step', step, ...flags, 'flow'];
const deploy = { id: 'deploy', run: 'echo "deployed $NOTE" >> <root>/tally', approval: { input: ['NOTE'] } };

test('a question is text, and leaves no process while it waits', async ({ box, agent }) => {
  const question = 'Is ${TOKEN} right?';
  const model = await agent([ask(question), settle()], { env: { TOKEN: 'private' } });
  expect((await box.succeeds(start)).stdout).toContain(`prompt: ${question}`);
  const waiting = await box.status();
  expect(statusesOf(waiting)).toEqual({ probe: 'not_started', __agent__: 'succeeded', ask_user: 'waiting' });
  expect(timelineOf(waiting)).toEqual(['1 ask_user ask_user waiting']);
  await expect.poll(() => box.processes(), { timeout: 30_000 }).toEqual([]);

  await box.succeeds(box.decision('complete', 'ask_user', '--input', 'answer=${TOKEN} is'));
  expect(timelineOf(await box.reaches('succeeded'))[0]).toBe('1 ask_user ask_user succeeded');
  expect(model.results()[0]).toMatch(/^status: succeeded\nanswer: \$\{TOKEN\} is\nanswered by: .+\n$/);
});

test('the observations of a batch are held until none of it waits', async ({ box, agent }) => {
  const form = { type: 'object', properties: { size: { type: 'integer' } } };
  const size = { id: 'size', action: 'human.task', with: { prompt: 'How big?', form } };
  const model = await agent([batch('size', 'probe', 'deploy'), settle()], { steps: [size, probe, deploy] });
  await box.succeeds(start);
  await box.succeeds(box.decision('complete', 'size', '--input', 'size=3'));
  expect(timelineOf(await box.reaches('waiting'))).toEqual([
    '1 action size succeeded',
    '1 action probe succeeded',
    '1 action deploy waiting',
  ]);
  expect(model.requests).toHaveLength(1);

  await box.succeeds(gate('approve', 'deploy'));
  await box.reaches('succeeded');
  expect(model.results()).toEqual([
    expect.stringMatching(/^status: succeeded\nsubmitted: \{"size":3\}\nanswered by: /),
    'status: succeeded\nlog:\nfine\n',
    expect.stringMatching(/^status: succeeded\nanswered by: /),
  ]);
  expect(systemOf(model.requests[1])).toContain('Q: How big?\n  A: {"size":3}');
  expect(box.lines('tally')).toHaveLength(2);
});

test('a push-back at a gate reruns the step without a turn', async ({ box, agent }) => {
  const model = await agent([callTool('deploy'), settle()], { steps: [deploy] });
  await box.succeeds(start);
  await box.succeeds(gate('push-back', 'deploy', '--input', 'NOTE=again'));
  await expect.poll(async () => (await box.status()).steps[0].task.rounds, { timeout: 30_000 }).toHaveLength(2);
  await box.succeeds(gate('approve', 'deploy'));
  await box.reaches('succeeded');
  expect(box.lines('tally')).toEqual(['deployed ', 'deployed again']);
  expect(model.requests).toHaveLength(2);
});

test('a rejection ends the run, and a retry tells the model of it', async ({ box, agent }) => {
  const model = await agent([callTool('deploy'), settle('skipped')], { steps: [deploy] });
  await box.succeeds(start);
  await box.succeeds(gate('reject', 'deploy', '--reason', 'Not today'));
  await box.reaches('rejected');
  expect(model.requests).toHaveLength(1);
  await box.succeeds(retry);
  expect(model.results()[0]).toMatch(/^status: rejected\nerror: Not today\n/);
  expect((await box.status()).status).toBe('partially_succeeded');
});

test('a child that waits suspends the run, and goes on where it was', async ({ box, agent }) => {
  box.workflow(JSON.stringify({ steps: [{ ...deploy, run: `${deploy.run}; echo v2`, output: 'VERSION' }] }), 'release');
  const steps = [{ id: 'release', action: 'dag.run', with: { dag: 'release' } }];
  const model = await agent([callTool('release'), settle()], { steps });
  await box.succeeds(start);
  const [{ status, childDagRunId }] = (await box.status()).agent.timeline;
  expect(status).toBe('waiting');
  await box.succeeds(gate('approve', 'deploy', '--sub-run-id', childDagRunId));
  await box.reaches('succeeded');
  expect(model.results()).toEqual(['status: succeeded\nchild run: release (succeeded)\noutputs:\n  VERSION=v2\n']);
  expect(box.lines('tally')).toHaveLength(1);
});

test('the fallback stays selected when a wait handler answers before the run suspends', async ({ box, agent }) => {
  const chain = ['first', 'second'].map((name) => ({ provider: 'local', name }));
  const wait = { run: 'reprise human-task complete --run-id r --step ask_user --input answer=yes flow' };
  const model = await agent([refuse(401, 'bad key'), ask('Go?'), settle()], {
    llm: { model: chain },
    handler_on: { wait },
  });
  await box.succeeds(start);
  await box.reaches('succeeded');
  expect(model.requests.map(({ body }) => body.model)).toEqual(['first', 'second', 'second']);
});

test('the command printed for one question does not answer the next', async ({ box, agent }) => {
  await agent([ask('May I look?'), ask('May I delete?'), settle()]);
  const { stdout } = await box.succeeds(start);
  const answer = /reprise (human-task complete .*)/
    .exec(stdout)[1]
    .replace("'answer=<string>'", 'answer=yes')
    .split(' ');
  await box.succeeds(answer);
  expect((await box.reaches('waiting')).agent.turns).toBe(2);
  expect((await box.fails(answer)).stderr).toContain('it is in round 2, not 1');
  expect((await box.status()).status).toBe('waiting');
});
