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
