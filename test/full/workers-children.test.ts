import { afterAll, expect } from 'vitest';
import { testOn } from '../support/machines.ts';
import { callTool, say } from '../support/model-script.ts';
import { startModelServer } from '../support/model-server.ts';
import { Postgres } from '../support/postgres.ts';
import { eventually } from '../support/sandbox.ts';

const postgres = await Postgres.create();
afterAll(() => postgres.remove());
const test = testOn(postgres);

test('parents that fill every slot leave room for their children, and the limit still holds', async ({ machines }) => {
  const { desk } = machines;
  const alone = (name) => `{run: 'mkdir $HOME/busy || say crowded; sleep 0.3; rmdir $HOME/busy; say ${name}'}`;
  desk.workflow(`type: chain
params: {OTHER: ''}
steps:
  - run: say ready; until test -e <root>/go; do sleep 0.1; done
  - foreach: {items: [1], steps: [{action: dag.run, with: {dag: middle, params: {OTHER: '\${OTHER}'}}}]}
  - ${alone('parent')}
---
name: middle
params: {OTHER: ''}
steps: [{action: dag.run, with: {dag: leaf}, worker_selector: {is: '\${OTHER}'}}]
---
name: leaf
steps: [${alone('child')}]`);
  for (const [name, other] of ['ab', 'ba']) {
    await machines.worker(name, ['-l', `is=${name}`, '-m', '1']);
    const flags = ['--run-id', name, '--queue', name, '--worker-label', `is=${name}`];
    await desk.succeeds(['enqueue', ...flags, 'flow', '--', `OTHER=${other}`]);
    await machines.hears(`${name} ready`);
  }
  desk.write('go', '');
  for (const id of 'ab') await machines.reaches('succeeded', id);
  expect(machines.said().sort()).toEqual(['a child', 'a parent', 'a ready', 'b child', 'b parent', 'b ready']);
});

test('a parent whose child waits for a person holds no worker', async ({ machines }) => {
  const { desk, store } = machines;
  const [a] = await Promise.all(['a', 'b'].map((name) => machines.worker(name, ['-l', `is=${name}`, '-m', '1'])));
  await desk.start(`type: chain
worker_selector: {is: a}
steps: [{action: dag.run, with: {dag: gated}, worker_selector: {is: b}}, {run: say parent}]
---
name: gated
type: chain
steps: [{id: gate, run: say asked, approval: {prompt: Go on?}}, {run: say child}]`);
  const { key } = await machines.reaches('waiting');
  await eventually('the jobs to go', async () => (await postgres.query('table bullmq.job', machines.url)).length === 0);
  expect((await a.stop()).stderr).not.toContain('runs to rest');
  await machines.worker('c', ['-l', 'is=a', '-m', '1']);
  const [child] = await store.listRuns({ parentKey: key });
  await desk.succeeds(['approval', 'approve', '--run-id', 'r', '--sub-run-id', child.id, '--step', 'gate', 'flow']);
  await machines.reaches('succeeded');
  expect(machines.said()).toEqual(['b asked', 'b child', 'c parent']);
});

test('a draining worker does not wait for a parked run, which the next worker takes up', async ({ machines }) => {
  const { desk } = machines;
  desk.workflow(`type: chain
worker_selector: {is: a}
steps:
  - run: say ready; until test -e <root>/go; do sleep 0.1; done
  - {action: dag.run, with: {dag: middle}, worker_selector: {is: b}}
  - run: say root
---
name: middle
steps: [{action: dag.run, with: {dag: leaf}, worker_selector: {is: a}}]
---
name: leaf
steps: [{run: say leaf}]`);
  const a = await machines.worker('a', ['-l', 'is=a', '-m', '1']);
  await desk.succeeds(['enqueue', '--run-id', 'r', 'flow']);
  await machines.hears('a ready');
  a.stop();
  await eventually('the worker to drain', () => a.output.stderr.includes('waiting for 1 run'));
  await desk.succeeds(['enqueue', '--run-id', 'later', '--queue', 'other', 'flow']);
  desk.write('go', '');
  await eventually('the worker to exit', () => a.child.exitCode !== null, 40);
  expect(a.child.exitCode).toBe(0);
  await machines.reaches('queued', 'later');
  expect(await machines.reaches('running')).toMatchObject({ isParked: true });
  expect((await machines.reaches('running')).isOrphaned).toBeFalsy();
  await desk.succeeds(['stop', '--run-id', 'later', 'flow']);
  await Promise.all([machines.worker('b', ['-l', 'is=b']), machines.worker('c', ['-l', 'is=a'])]);
  await machines.reaches('succeeded');
  expect(machines.said()).toEqual(['a ready', 'c leaf', 'c root']);
});

test('a run that waits for a time leaves its slot to others, and hears a stop', async ({ machines }) => {
  const { desk, store } = machines;
  await machines.worker('a', ['-l', 'any=1', '-m', '1']);
  desk.workflow(`type: chain
params: {WAIT: 4s}
handler_on: {abort: {run: say stopped}}
steps: [{action: wait.duration, with: {duration: '\${WAIT}'}}, {run: say woke}]`);
  const enqueue = (id, ...rest) =>
    desk.succeeds(['enqueue', '--run-id', id, '--queue', id, '--worker-label', 'any=1', ...rest]);
  await enqueue('long', 'flow', '--', 'WAIT=1h');
  await eventually('the run to be parked', async () => (await store.findRun('flow', 'long')).isParked);
  await enqueue('r', 'flow');
  const { startedAt, endedAt } = await machines.reaches('succeeded');
  expect(endedAt - startedAt).toBeGreaterThanOrEqual(4000);
  await desk.succeeds(['stop', '--run-id', 'long', 'flow']);
  await machines.reaches('aborted', 'long');
  expect(machines.said()).toEqual(['a woke', 'a stopped']);
});

const middle = { name: 'middle', worker_selector: { is: 'b' }, steps: [{ action: 'dag.run', with: { dag: 'leaf' } }] };
const leaf = { name: 'leaf', worker_selector: { is: 'a' }, steps: [{ run: 'say leaf' }] };

test.for([
  {
    caller: 'an agent DAG',
    script: [callTool('delegate'), callTool('set_task_status', { task: 'done', status: 'completed', reason: 'Seen.' })],
    root: {
      type: 'agent',
      tasks: [{ name: 'done', description: 'The leaf has run.' }],
      steps: [{ id: 'delegate', action: 'dag.run', with: { dag: 'middle' } }],
    },
  },
  {
    caller: 'a chat with a tool',
    script: [callTool('middle'), say('Done.')],
    llm: { dags: [{ name: 'middle' }] },
    root: { steps: [{ action: 'chat.completion', with: { prompt: 'Go.' } }] },
  },
])(
  '$caller whose children go a, b, a needs only one slot on each',
  async ({ script, llm, root }, { machines, onTestFinished }) => {
    const model = await startModelServer(script);
    onTestFinished(() => model.close());
    await Promise.all(['a', 'b'].map((name) => machines.worker(name, ['-l', `is=${name}`, '-m', '1'])));
    const local = { provider: 'local', model: 'small', base_url: model.url, ...llm };
    const documents = [{ ...root, llm: local, worker_selector: { is: 'a' } }, middle, leaf];
    await machines.desk.start(documents.map((each) => JSON.stringify(each)).join('\n---\n'));
    await machines.reaches('succeeded');
    expect([machines.said(), model.requests.length]).toEqual([['a leaf'], 2]);
  },
);

test.for([
  ['a stop', '', 'aborted'],
  ['its timeout', 'timeout_sec: 12', 'failed'],
])('a parked run hears %s although its own descendant fills the only slot', async ([, root, status], { machines }) => {
  const { desk } = machines;
  await Promise.all(['a', 'b'].map((name) => machines.worker(name, ['-l', `is=${name}`, '-m', '1'])));
  const hanging = { ...leaf, steps: [{ run: 'say leaf; sleep 600' }] };
  desk.workflow(`${root}
worker_selector: {is: a}
steps: [{action: dag.run, with: {dag: middle}}]
${[middle, hanging].map((each) => `---\n${JSON.stringify(each)}`).join('\n')}`);
  await desk.succeeds(['enqueue', '--run-id', 'r', 'flow']);
  await machines.hears('a leaf');
  if (!root) await desk.succeeds(['stop', '--run-id', 'r', 'flow']);
  await machines.reaches(status);
});

test('a draining worker runs the descendant that its chat waits for', async ({ machines, onTestFinished }) => {
  const { desk } = machines;
  const model = await startModelServer([callTool('middle'), say('Done.')]);
  onTestFinished(() => model.close());
  const [a] = await Promise.all(['a', 'b'].map((name) => machines.worker(name, ['-l', `is=${name}`, '-m', '1'])));
  const llm = { provider: 'local', model: 'small', base_url: model.url, dags: [{ name: 'middle' }] };
  const root = { llm, worker_selector: { is: 'a' }, steps: [{ action: 'chat.completion', with: { prompt: 'Go.' } }] };
  const ready = { run: 'say ready; until test -e <root>/go; do sleep 0.1; done' };
  const documents = [root, { ...middle, type: 'chain', steps: [ready, ...middle.steps] }, leaf];
  desk.workflow(documents.map((each) => JSON.stringify(each)).join('\n---\n'));
  await desk.succeeds(['enqueue', '--run-id', 'r', 'flow']);
  await machines.hears('b ready');
  a.stop();
  await eventually('the worker to drain', () => a.output.stderr.includes('waiting for 1 run'));
  desk.write('go', '');
  await machines.reaches('succeeded');
  expect(machines.said()).toEqual(['b ready', 'a leaf']);
});
