import { expect } from 'vitest';
import { eventually, test } from '../support/sandbox.ts';
import { installSay, statusesOf } from '../support/scenarios.ts';

const retry = (...flags) => ['retry', '--run-id', 'r', ...flags, 'flow'];

async function failedRun(box) {
  installSay(box);
  await box.start(
    `params: {P: default}
handler_on: {init: {run: say init}}
steps:
  - {id: a, run: say a; echo kept, output: A}
  - {id: skip, preconditions: "false", run: say skip}
  - {id: b, depends: a, run: "say b $A $P; test -e <root>/fixed"}
  - {id: c, depends: b, run: "say c \${context.trigger.type}"}`,
    ['--', 'P=given'],
  );
  box.write('fixed', '');
  box.write('said', '');
  box.workflow('steps: [{run: say edited}]');
}

test('retry runs what failed and what follows it, from the pinned definition and params', async ({ box }) => {
  await failedRun(box);
  await box.succeeds(retry());
  expect(box.lines('said')).toEqual(['init', 'b kept given', 'c retry']);
  expect(statusesOf(await box.reaches('succeeded'))).toMatchObject({ skip: 'skipped' });
});

test('--step runs that step alone, and the run is not whole until the rest has run', async ({ box }) => {
  await failedRun(box);
  await box.succeeds(retry('--step', 'b'));
  expect(box.lines('said')).toEqual(['init', 'b kept given']);
  expect((await box.status()).status).toBe('partially_succeeded');
  await box.succeeds(retry());
  expect(box.lines('said').slice(2)).toEqual(['init', 'c retry']);
});

test('--downstream reruns a step that succeeded, with its descendants', async ({ box }) => {
  await failedRun(box);
  await box.succeeds(retry('--step', 'a', '--downstream'));
  expect(box.lines('said')).toEqual(['init', 'a', 'b kept given', 'c retry']);
});

test('--bypass-preconditions runs a step that was skipped', async ({ box }) => {
  await failedRun(box);
  await box.run(retry('--step', 'skip', '--bypass-preconditions'));
  expect(box.lines('said')).toEqual(['init', 'skip']);
});

const withChild = `steps:
  - {id: call, action: dag.run, with: {dag: child}, stdout: <root>/report}
  - {depends: call, run: say after}
  - {id: slow, run: "while test -e <root>/hold; do sleep 0.02; done"}
---
name: child
type: chain
steps: [{id: first, run: say first}, {id: flaky, run: "say flaky; test -e <root>/fixed"}]`;

test('--sub-run-id retries a step inside a child, and the parent goes on', async ({ box }) => {
  installSay(box);
  await box.start(withChild);
  box.write('fixed', '');
  await box.succeeds(retry('--sub-run-id', JSON.parse(box.read('report')).dagRunId, '--step', 'flaky'));
  expect(box.lines('said')).toEqual(['first', 'flaky', 'flaky', 'after']);
});

test("a retry the moment that a child's step fails is refused visibly, and of rival retries one runs", async ({
  box,
}) => {
  installSay(box);
  box.write('hold', '');
  const first = box.start(withChild);
  await eventually('the failure', () => box.lines('said').includes('flaky'));
  expect((await box.fails(retry())).stderr).toContain('is still running');
  box.remove('hold');
  await first;

  box.write('fixed', '');
  await Promise.all([box.run(retry()), box.run(retry()), box.run(retry())]);
  expect(box.lines('said')).toEqual(['first', 'flaky', 'flaky', 'after']);
});

test('no retry gets round a task', async ({ box }) => {
  installSay(box);
  await box.start(
    'type: chain\nsteps: [{id: ask, action: human.task, with: {prompt: Go?}}, {id: ship, run: say shipped}]',
  );
  expect((await box.fails(retry())).stderr).toContain(
    'is waiting on a human-task checkpoint; complete or resume it instead',
  );
  expect((await box.fails(retry('--step', 'ask'))).stderr).toContain(
    'human task step "ask" cannot be retried directly',
  );
  await box.fails(retry('--step', 'ship'));
  await box.fails(['start', '--only', 'ship', 'flow']);
  await box.succeeds(['stop', '--run-id', 'r', 'flow']);
  await box.fails(retry('--step', 'ship'));
  await box.succeeds(retry());
  expect((await box.status()).status).toBe('waiting');
  expect(box.lines('said')).toEqual([]);
});

const guarded = `
type: graph
steps:
  - {id: build, run: echo built >> <root>/said}
  - {id: ask, action: human.task, with: {prompt: Ship it?}}
  - {id: tag, depends: ask, run: echo tagged >> <root>/said}
  - {id: ship, depends: [build, tag], run: echo shipped >> <root>/said}
`;

test('--only keeps a step behind its task when the step between them is left out', async ({ box }) => {
  await box.start(guarded, ['--only', 'ask', '--only', 'ship']);
  expect((await box.status()).status).toBe('waiting');
  expect(box.lines('said')).toEqual([]);
  await box.succeeds(box.decision('complete', 'ask'));
  await box.reaches('succeeded');
  expect(box.lines('said')).toEqual(['shipped']);
});

test('--downstream does not get round a task on a side branch that was left out', async ({ box }) => {
  await box.start(guarded, ['--only', 'build']);
  expect((await box.fails(retry('--step', 'build', '--downstream'))).stderr).toContain('also comes after "ask"');
  await box.succeeds(retry('--step', 'build'));
  expect(box.lines('said')).toEqual(['built', 'built']);
});

test('a run of a few steps keeps to them through a retry and a push-back', async ({ box }) => {
  const say = (word) => `echo ${word} >> <root>/said`;
  box.workflow(`
type: chain
steps:
  - {id: fetch, run: ${say('fetched')}}
  - {id: plan, run: ${say('planned')}}
  - {id: build, run: test -e <root>/fixed && ${say('built')}}
  - {id: ask, action: human.task, with: {prompt: Good?, push_back: {rewind_to: plan}}}
  - {id: ship, run: ${say('shipped')}}
`);
  await box.fails(['start', '--run-id', 'r', '--only', 'build', '--only', 'ask', 'flow']);
  box.write('fixed', '');
  await box.succeeds(retry());
  expect(box.lines('said')).toEqual(['built']);
  await box.succeeds(box.decision('push-back', 'ask'));
  await box.reaches('waiting');
  await box.succeeds(box.decision('complete', 'ask'));
  await box.reaches('succeeded');
  expect(box.lines('said')).toEqual(['built', 'planned', 'built']);
});
