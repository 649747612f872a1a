import { expect } from 'vitest';
import { eventually, test } from '../support/sandbox.ts';
import { serving } from '../support/server.ts';
import { asIfServedBefore, startScheduler, untilFile } from './scheduler.ts';

test('a suspension shows in the workflow routes, skips slots and follows a rename', async ({ box }) => {
  box.workflow('schedule: "@yearly"\nsteps: [{run: "true"}]', 'annual');
  const { server, api } = await serving(box, 'schedule: "* * * * *"\nsteps: [{run: "true"}]');
  const listed = async (query) => (await api.get(`/dags?${query}`)).dags.map(({ fileName }) => fileName);
  expect((await api.get('/dags/annual')).dag.nextRun).toMatch(/-01-01T00:00:00Z$|-12-31T/);
  expect(await listed('sort=nextRun')).toEqual(['flow', 'annual']);

  const viewer = await server.withKey('viewer', '--role', 'viewer');
  expect((await viewer.send('POST', '/dags/flow/suspend', { suspend: true })).status).toBe(403);
  expect((await api.send('POST', '/dags/missing/suspend', { suspend: true })).status).toBe(404);
  await api.post('/dags/flow/suspend', { suspend: true });
  await api.post('/dags/flow/rename', { newFileName: 'moved' });
  const page = await api.get('/dags/moved');
  expect([page.suspended, page.dag.nextRun]).toEqual([true, undefined]);
  expect(await listed('active=true')).toEqual(['annual']);

  await asIfServedBefore(box);
  await startScheduler(box);
  const slot = await eventually('a slot', async () => (await viewer.get('/dags/moved/slots')).slots[0]);
  expect(slot).toMatchObject({ kind: 'start', outcome: 'skipped', reason: 'the workflow was suspended' });
});

test('a queued run gives its conditions, and starts when a run of the same process frees the slot', async ({ box }) => {
  const { api } = await serving(box, `steps:\n  - run: ${untilFile('go')}`, { command: 'start-all' });
  await api.run('running');
  await api.post('/dags/flow/enqueue', { dagRunId: 'next' });
  const message = 'queue "flow" is at its limit of 1, taken by flow:r';
  const conditions = [{ type: 'Queued', status: 'True', reason: 'QueueConcurrencyLimitReached', message }];
  expect((await api.get('/dag-runs/flow/next')).dagRunDetails).toMatchObject({ conditions });
  expect((await api.get('/dag-runs/flow')).dagRuns[0]).toMatchObject({ dagRunId: 'next', conditions });
  box.write('go', '');
  expect((await api.until('succeeded', '/dag-runs/flow/next')).conditions).toBeUndefined();
});
