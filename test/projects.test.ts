import { renameSync, symlinkSync } from 'node:fs';
import { expect } from 'vitest';
import { asIfServedBefore, reaches, runs, startScheduler } from './scheduler/scheduler.ts';
import { eventually, test } from './support/sandbox.ts';
import { serving } from './support/server.ts';

const quick = 'steps: [{run: "true"}]';
const asks = 'steps: [{id: ask, action: human.task, with: {prompt: Go?}}]';
const held = (box) => `steps: [{run: "until [ -e ${box.path('go')} ]; do sleep 0.05; done"}]`;
const start = (box, id, file, options?) => box.succeeds(['start', '--run-id', id, file], options);
const statuses = async (box) => Object.fromEntries((await runs(box)).map(({ id, status }) => [id, status]));

test("retention, cleanup and status keep to their file's project", async ({ box }) => {
  box.write('one/fix.yaml', quick);
  box.write('two/fix.yaml', `hist_retention_runs: 1\n${quick}`);
  symlinkSync(box.path('two'), box.path('link'));
  await start(box, 'a1', 'one/fix.yaml');
  await start(box, 'b1', 'link/fix.yaml');
  await start(box, 'b2', 'fix.yaml', { cwd: box.path('two') });
  expect(Object.keys(await statuses(box))).toEqual(['b2', 'a1']);
  expect(JSON.parse((await box.succeeds(['status', '--json', 'one/fix.yaml'])).stdout).id).toBe('a1');

  expect((await box.fails(['cleanup', '--yes', 'fix'])).stderr).toMatch(/several directories.*two.*one/);
  box.remove('two');
  await box.succeeds(['cleanup', '--yes', 'two/fix.yaml']);
  expect(Object.keys(await statuses(box))).toEqual(['a1']);
});

test("stop reaches its file's runs alone, and a name only if that is not ambiguous", async ({ box }) => {
  for (const id of ['one', 'two']) await start(box, id, box.write(`${id}/fix.yaml`, asks));
  expect((await box.fails(['stop', 'fix'])).stderr).toContain('give the path of its file');
  box.write('two/fix.yaml', 'steps: [');
  await box.succeeds(['stop', 'two/fix.yaml']);
  expect(await statuses(box)).toEqual({ one: 'waiting', two: 'aborted' });

  box.workflow(asks, 'fix');
  expect((await box.succeeds(['stop', 'fix'])).stderr).toContain(`${box.path('one')} are left alone`);
  box.remove('home/dags/fix.yaml');
  await box.succeeds(['stop', 'fix']);
  expect(await statuses(box)).toEqual({ one: 'aborted', two: 'aborted' });
});

test('a workflow keeps its runs when the home moves, and through a link in the workflows directory', async ({
  box,
}) => {
  box.workflow(quick);
  symlinkSync(box.write('one/fix.yaml', asks), box.path('home/dags/fix.yaml'));
  await start(box, 'r', 'one/fix.yaml');
  renameSync(box.home, box.path('moved'));
  box.env.REPRISE_HOME = box.path('moved');
  await box.succeeds(['stop', 'fix']);
  expect((await box.status('fix')).status).toBe('aborted');
});

test('each project has its own default queue, and a declared one is shared', async ({ box }) => {
  box.write('home/config.yaml', 'queues: {config: [{name: shared, max_concurrency: 1}]}');
  for (const [id, file] of Object.entries({ a1: 'one/fix', a2: 'one/fix', b1: 'two/fix', b2: 'two/fix' }))
    await box.succeeds(['enqueue', '--run-id', id, box.write(`${file}.yaml`, held(box))]);
  for (const id of ['one', 'two'])
    await box.succeeds(['enqueue', '--run-id', id, box.write(`${id}/shared.yaml`, held(box))]);
  await startScheduler(box);
  await Promise.all([reaches(box, 'running', 'fix', 'a1'), reaches(box, 'running', 'fix', 'b1')]);
  await reaches(box, 'running', 'shared', 'one');
  expect(await statuses(box)).toMatchObject({ a2: 'queued', b2: 'queued', two: 'queued' });
  expect((await box.succeeds(['status', '--run-id', 'b2', 'fix'])).stdout).toMatch(/"fix" .* taken by fix:b1$/m);

  expect((await box.fails(['dequeue', 'fix'])).stderr).toContain('--dag-run');
  await box.succeeds(['dequeue', '--dag-run', 'fix:a2']);
  await box.succeeds(['dequeue', 'fix']);
  expect(Object.keys(await statuses(box)).sort()).toEqual(['a1', 'b1', 'one', 'two']);
});

test("another project's run neither holds up a slot nor is stopped by one", async ({ box }) => {
  box.workflow(`schedule: {start: "* * * * *", stop: "* * * * *"}\n${quick}`, 'fix');
  box.spawn(['start', '--run-id', 'other', box.write('one/fix.yaml', held(box))]);
  await box.reaches('running', 'fix', 'other');
  await asIfServedBefore(box);
  await startScheduler(box);
  await eventually('the slot', async () => (await runs(box, { statuses: ['succeeded'] })).length > 0);
  await box.fails(['restart', 'fix']);
  box.write('go', '');
  await reaches(box, 'succeeded', 'fix', 'other');
});

test("the API's singleton and stop-all leave out another project's run", async ({ box }) => {
  const { api } = await serving(box, held(box));
  box.spawn(['start', '--run-id', 'other', box.write('one/flow.yaml', held(box))]);
  await reaches(box, 'running', 'flow', 'other');
  await api.post('/dags/flow/start', { dagRunId: 'r', singleton: true });
  await api.post('/dags/flow/stop-all');
  await reaches(box, 'aborted');
  box.write('go', '');
  await reaches(box, 'succeeded', 'flow', 'other');
});
