import { expect } from 'vitest';
import { eventually, test } from '../support/sandbox.ts';
import { asIfServedBefore, inStore, reaches, runs, startScheduler, untilFile } from './scheduler.ts';

test('three schedules that share a queue of one never meet at their lock', async ({ box }) => {
  const names = ['a', 'b', 'c'];
  const yaml = `
schedule: "* * * * *"
queue: shared
steps:
  - run: mkdir <root>/lock && sleep 1 && rmdir <root>/lock`;
  for (const name of names) box.workflow(yaml, name);
  await asIfServedBefore(box);
  await Promise.all([startScheduler(box), startScheduler(box)]);
  await eventually('each to have finished a run', async () => {
    const finished = (await runs(box)).filter(({ endedAt }) => endedAt);
    return new Set(finished.map(({ name }) => name)).size === names.length;
  });
  const all = await runs(box);
  expect(all.filter(({ status }) => status === 'failed')).toEqual([]);
  expect(new Set(all.map(({ name, scheduledAt }) => `${name} ${scheduledAt}`)).size).toBe(all.length);
});

test('a scheduled run is told of its slot, beside a file that does not load', async ({ box }) => {
  box.workflow('schedule: every day\nsteps: [{run: "true"}]', 'broken');
  const fields = ['interval_start', 'scheduled_at', 'interval_end', 'next_scheduled_at', 'timezone'];
  box.workflow(`
schedule: "CRON_TZ=Asia/Kolkata * * * * *"
steps:
  - run: echo \${context.trigger.type} ${fields.map((field) => `\${context.run.${field}}`).join(' ')} >> <root>/told`);
  await asIfServedBefore(box);
  const scheduler = await startScheduler(box);
  const [trigger, ...values] = (await eventually('a run', () => box.lines('told')[0])).split(' ');
  const minutes = values.slice(0, 4).map((time) => (Date.parse(time) - Date.parse(values[1])) / 60_000);
  expect([trigger, minutes, values[4]]).toEqual(['scheduler', [-1, 0, 0, 1], 'Asia/Kolkata']);
  expect(scheduler.output.stderr).toMatch(/broken\.yaml.*invalid cron expression/);

  box.workflow('schedule: [{at: "2020-01-01T00:00:00Z"}]\nsteps: [{run: "true"}]', 'broken');
  await eventually('the edit to be read', () => scheduler.output.stderr.includes('already past'));
});

test('a suspended workflow skips its slots and shows why', async ({ box }) => {
  box.workflow('schedule: "* * * * *"\nsteps: [{run: "true"}]');
  await box.succeeds(['suspend', 'flow']);
  await asIfServedBefore(box);
  const scheduler = await startScheduler(box);
  await eventually('a slot', async () => (await inStore(box, (store) => store.schedules.slots('flow'))).length > 0);
  scheduler.child.kill();
  await scheduler.ended;
  expect(await runs(box)).toEqual([]);
  expect((await box.succeeds(['schedule', 'flow'])).stdout).toMatch(/skipped +the workflow was suspended/);
  expect((await box.succeeds(['schedule'])).stdout).toMatch(/flow .*suspended/);

  await box.succeeds(['unsuspend', 'flow']);
  const [listed] = JSON.parse((await box.succeeds(['schedule', '--json'])).stdout);
  expect(listed).toMatchObject({ fileName: 'flow', suspended: false, nextRun: expect.stringMatching(/:00Z$/) });
  expect((await box.fails(['suspend', 'missing'])).stderr).toContain('not found');
});

test('stop and restart slots reach runs that other processes drive', async ({ box }) => {
  for (const kind of ['stop', 'restart']) {
    const yaml = `
schedule: {${kind}: "* * * * *"}
params: {who: nobody}
steps:
  - run: echo \${params.who} >> <root>/${kind}; ${untilFile('never')}`;
    box.workflow(yaml, kind);
    box.spawn(['start', '--run-id', 'r', kind, '--', 'who=first']);
    await eventually('the step to start', () => box.exists(kind));
  }
  await asIfServedBefore(box);
  await startScheduler(box);
  await reaches(box, 'aborted', 'stop');
  await reaches(box, 'aborted', 'restart');
  expect(await eventually('the restarted step', () => box.lines('restart')[1])).toBe('first');
  expect(await runs(box, { name: 'stop' })).toHaveLength(1);
});

test('history is pruned with no scheduler, and a waiting run is kept', async ({ box }) => {
  await box.start(`
hist_retention_runs: 2
params: {ask: "yes"}
steps:
  - {id: ask, action: human.task, with: {prompt: Go?}, preconditions: [{condition: "\${params.ask}", expected: "yes"}]}`);
  for (const id of ['a', 'b', 'c']) await box.succeeds(['start', '--run-id', id, 'flow', '--', 'ask=no']);
  expect((await runs(box)).map(({ id }) => id)).toEqual(['c', 'b', 'r']);
});
