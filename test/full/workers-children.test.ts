import { afterAll, expect } from 'vitest';
import { testOn } from '../support/machines.ts';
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

/** `a` has the root, which calls `middle` on `b` once `go` exists. */
async function drainAbove(machines, middleSteps) {
  const { desk } = machines;
  desk.workflow(`type: chain
worker_selector: {is: a}
steps:
  - run: say ready; until test -e <root>/go; do sleep 0.1; done
  - {action: dag.run, with: {dag: middle}, worker_selector: {is: b}}
  - run: say root
---
name: middle
steps: ${middleSteps}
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
  return a;
}

test('a draining worker takes what its own runs wait for, and nothing else', async ({ machines }) => {
  await machines.worker('b', ['-l', 'is=b']);
  await drainAbove(machines, '[{action: dag.run, with: {dag: leaf}, worker_selector: {is: a}}]');
  await machines.reaches('succeeded');
  expect(machines.said()).toEqual(['a ready', 'a leaf', 'a root']);
});

test('a draining worker leaves a run whose child nobody can take to the next worker', async ({ machines }) => {
  const a = await drainAbove(machines, '[{run: say middle}]');
  expect(a.output.stderr).toContain('leaving flow:r to the next worker');
  await machines.desk.succeeds(['stop', '--run-id', 'later', 'flow']);
  await Promise.all([machines.worker('b', ['-l', 'is=b']), machines.worker('c', ['-l', 'is=a'])]);
  await machines.reaches('succeeded');
  expect(machines.said()).toEqual(['a ready', 'b middle', 'c root']);
});
