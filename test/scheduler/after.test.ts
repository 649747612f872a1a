import { expect } from 'vitest';
import { overStdio } from '../mcp/client.ts';
import { test } from '../support/sandbox.ts';
import { reaches, runs, startScheduler } from './scheduler.ts';

test('a run waits for another with no process, says that it failed, and starts from what its retry pushed', async ({
  box,
}) => {
  const repo = box.repository({ 'a.txt': 'start\n' });
  box.sh('git clone -q --bare repo remote.git; cd repo; git remote add origin ../remote.git');
  const flow = (run) =>
    `{type: chain, sandbox: false, workspace: {repo: ${repo}}, steps: [{run: '${run}'}, {action: git.land, with: {via: push}}]}`;
  box.workflow(flow('test -e <root>/go && echo first > a.txt'), 'first');
  box.workflow(flow('cp a.txt b.txt; echo $LANG >> b.txt'), 'second');
  await box.fails(['start', '-r', 'r', 'first']);
  expect((await box.fails(['enqueue', '--after', 'first', 'second'])).stderr).toContain('is written name:id');
  await box.succeeds(['enqueue', '-r', 'r', '--after', 'first:r', 'second'], { env: { LANG: 'C.UTF-8' } });

  const failed = 'it comes after first:r, which has failed';
  expect(await box.status('second')).toMatchObject({ after: 'first:r', held: expect.stringContaining(failed) });
  await box.succeeds(['stop', 'second:r']);
  await box.succeeds(['retry', 'second:r']);
  await box.settles();
  expect((await box.status('second')).status).toBe('queued');

  box.write('go', '');
  await box.succeeds(['retry', 'first:r']);
  await box.reaches('succeeded', 'second');
  expect(box.sh('git -C remote.git show main:b.txt')).toBe('first\nC.UTF-8');
});

test('a run that names its repository by URL starts from the branch that the one before it landed on', async ({
  box,
}) => {
  box.repository({ 'a.txt': 'start\n' });
  box.sh('git clone -q --bare repo remote.git; git -C remote.git branch dev main');
  const flow = (base, run) =>
    `{type: chain, sandbox: false, workspace: {repo: 'file://<root>/remote.git', ${base}}, steps: [{run: '${run}'}, {action: git.land, with: {via: push}}]}`;
  box.workflow(flow('base: dev', 'echo first > a.txt'), 'first');
  box.workflow(flow('', 'cp a.txt b.txt'), 'second');
  await box.succeeds(['start', '-r', 'r', 'first']);
  await box.succeeds(['enqueue', '-r', 'r', '--after', 'first:r', 'second']);
  await box.reaches('succeeded', 'second');
  expect(box.sh('git -C remote.git show dev:b.txt')).toBe('first');
});

test('dag.enqueue starts each item once, with a title and a review of its own', async ({ box }) => {
  box.workflow(`
steps:
  - action: dag.enqueue
    parallel: \${LIST}
    with: { dag: work, item: "\${ITEM.url}", title: "\${ITEM.title}" }
---
name: work
steps: [{ id: ask, action: human.task, with: { prompt: Well? } }]`);
  box.workflow('steps: [{ id: ask, action: human.task, with: { prompt: Well? } }]', 'asks');
  box.workflow('steps: [{ action: dag.run, with: { dag: asks } }]', 'calls');
  expect((await box.fails(['validate', 'calls'])).stderr).toMatch(/calls.yaml:1:.*"asks" has one.*dag.enqueue/);
  const issue = (n) => ({ url: `https://forge.test/o/r/issues/${n}`, title: `Issue ${n}` });
  const intake = (numbers) =>
    box.succeeds(['start', '-p', JSON.stringify({ LIST: JSON.stringify(numbers.map(issue)) }), 'flow']);
  const work = () => runs(box, { name: 'work', isOldestFirst: true });
  await intake([]);
  await Promise.all([intake([1, 2]), intake([1, 2])]);
  const [one, two] = await work();
  expect((await work()).map(({ title }) => title)).toEqual(['Issue 1', 'Issue 2']);

  const mcp = await overStdio(box);
  await mcp.execute({ action: 'enqueue', name: 'flow', dagRunId: 'last', params: 'LIST=[]', after: `work:${one.id}` });
  await box.succeeds(['stop', `work:${two.id}`]);
  await intake([1, 2]);
  expect(await work()).toHaveLength(2);

  await startScheduler(box);
  await reaches(box, 'waiting', 'work', one.id);
  expect((await box.status('flow', 'last')).held).toBe(`it waits for work:${one.id} to succeed`);
  await box.succeeds(['human-task', 'complete', '--step', 'ask', `work:${one.id}`]);
  await reaches(box, 'succeeded', 'flow', 'last');
});
