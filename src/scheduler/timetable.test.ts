import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { findSuspended, setSuspended } from '../services/schedules/suspension.ts';
import { Conflict } from '../store/store.ts';
import { MINUTE } from '../workflow/schedule/wall-clock.ts';
import { claimed, ended, test } from './home.fixture.ts';

const at = (time) => Date.parse(`2027-01-04T${time}Z`);

test.for([
  ['forward', '2027-03-28T00:00Z', ['03-28T01:00'], ['03-28T00:30', '03-28T01:30']],
  ['back', '2027-10-31T00:00Z', ['10-31T00:30'], ['10-31T00:30', '10-31T01:30']],
])('two schedulers start each slot once on the night when the clocks go %s', async (row, { home }) => {
  const [, from, nightly, hourly] = row;
  home.workflow('nightly', { schedule: '30 2 * * *' });
  home.workflow('hourly', { schedule: '30 * * * *' });
  await home.addScheduler('Europe/Oslo');
  await home.addScheduler('Europe/Oslo');
  for (let minutes = 0; minutes < 120; minutes += 5) {
    await home.look(Date.parse(from) + minutes * MINUTE);
    for (const run of await home.engine.store.listRuns({ statuses: ['queued'] })) {
      await home.append(run, claimed, ended('succeeded'));
    }
  }
  expect(await home.slots('nightly')).toEqual(nightly.map((time) => `${time} started`));
  expect(await home.slots('hourly')).toEqual(hourly.map((time) => `${time} started`));
  expect(await home.runs()).toHaveLength(3);
});

test('a claim that lost its race leaves no run', async ({ home }) => {
  home.workflow('flow', { schedule: '* * * * *' });
  await home.addScheduler();
  const slow = home.engine.store;
  await home.addScheduler();
  const commit = slow.commit.bind(slow);
  const refusals = [];
  slow.commit = async (changes) => {
    await home.schedulers[1].timetable.serve();
    await commit(changes).catch((error) => {
      refusals.push(error);
      throw error;
    });
  };
  await home.look(at('08:00'));
  expect(refusals).toEqual([expect.any(Conflict)]);
  expect(await home.runs('flow')).toHaveLength(1);
  expect(await home.slots('flow')).toEqual(['01-04T08:00 started']);
});

test('a broken file or schedule is reported and stops no other, and an edit needs no restart', async ({ home }) => {
  home.workflow('bad-yaml', 'steps: [');
  home.workflow('bad-cron', { schedule: '61 * * * *' });
  home.workflow('bad-params', { schedule: '* * * * *', params: [{ name: 'who', type: 'string', required: true }] });
  home.workflow('good', { schedule: '* * * * *' });
  await home.addScheduler();
  await home.look(at('08:00'));
  expect((await home.runs()).map(({ name }) => name)).toEqual(['good']);
  expect(await home.slots('bad-params')).toEqual([expect.stringMatching(/its run could not be made: .*who/)]);

  home.workflow('bad-cron', { schedule: '1 * * * *' });
  await home.look(at('08:01'));
  expect(await home.slots('bad-cron')).toEqual(['01-04T08:01 started']);
  expect(home.said.filter((line) => line.includes('bad-yaml.yaml'))).toHaveLength(1);
  expect(home.said.filter((line) => line.includes('invalid cron expression'))).toHaveLength(1);
});

test('a catch-up run has the id, params and neighbours of its slot', async ({ home }) => {
  const schedule = [{ expression: 'CRON_TZ=Asia/Tokyo 0 17 * * *', params: { who: 'a $(b)' } }];
  home.workflow('my.flow', { schedule, catchup_window: '2h', params: { who: 'nobody' } });
  await home.addScheduler();
  await home.look(at('07:30'));
  await home.look(at('09:30'));
  const [run] = await home.runs('my.flow');
  expect(run.id).toMatch(/^catchup-my_flow-[0-9a-f]{8}-20270104T080000$/);
  expect((await home.append(run)).origin).toMatchObject({
    trigger: 'catchup',
    params: { values: [['who', 'a $(b)']] },
    scheduledAt: at('08:00'),
    slot: { previous: Date.parse('2027-01-03T08:00Z'), next: Date.parse('2027-01-05T08:00Z'), zone: 'Asia/Tokyo' },
  });
});

test('a suspension aborts the run that has not started and keeps the one that resumes', async ({ home }) => {
  const file = { fileName: 'flow', name: 'flow' };
  home.workflow('flow', { schedule: '* * * * *' });
  await home.addScheduler();
  await home.look(at('08:00'));
  const [first] = await home.runs('flow');
  await home.append(first, claimed, ended('waiting'));
  await home.look(at('08:01'));
  await home.append(first, { type: 'run.queued' });
  await setSuspended(home.engine, file, true);
  await home.look(at('08:02'));
  expect((await home.runs('flow')).map(({ status }) => status)).toEqual(['queued', 'aborted']);

  await home.append(first, claimed, ended('succeeded'));
  await setSuspended(home.engine, file, false);
  await home.look(at('08:03'));
  expect((await home.slots('flow')).slice(2)).toEqual([
    '01-04T08:02 the workflow was suspended',
    '01-04T08:03 started',
  ]);
});

test('what Dagu has suspended stays so, with or without its flag, until it is turned on here', async ({ home }) => {
  const flags = join(home.dir, 'suspend');
  mkdirSync(flags);
  for (const name of ['flow', 'other']) home.workflow(name, { schedule: '* * * * *' });
  for (const name of ['flow', 'my-flow']) writeFileSync(join(flags, `${name}.suspend`), '');
  await home.addScheduler();
  const isSuspended = await findSuspended(home.engine);
  expect(['flow', 'my flow', 'other'].map(isSuspended)).toEqual([true, true, false]);
  await home.look(at('08:00'));
  rmSync(join(flags, 'flow.suspend'));
  await home.look(at('08:01'));
  expect((await home.runs()).map(({ name }) => name)).toEqual(['other']);

  writeFileSync(join(flags, 'flow.suspend'), '');
  expect(await setSuspended(home.engine, { fileName: 'flow', name: 'flow' }, false)).toBe(true);
  await home.look(at('08:02'));
  expect((await home.slots('flow')).at(-1)).toBe('01-04T08:02 started');
  expect((await findSuspended(home.engine))('flow')).toBe(false);
});

test('a restart waits for its run to end, and is finished by another scheduler', async ({ home }) => {
  home.workflow('flow', { schedule: { start: '0 8 * * *', restart: '0 9 * * *' }, restart_wait_sec: 10 });
  await home.addScheduler();
  await home.look(at('08:00'));
  const [first] = await home.runs('flow');
  await home.append(first, claimed);
  await home.look(at('09:00'));
  await home.look(at('09:00:30'));
  expect((await home.append(first, ended('aborted'))).halt.cause).toBe('stopped');
  await home.look(at('09:00:39'));
  expect(await home.runs('flow')).toHaveLength(1);

  await home.addScheduler();
  home.schedulers.reverse();
  await home.look(at('09:00:40'));
  expect((await home.runs('flow')).slice(1)).toMatchObject([{ status: 'queued', trigger: 'restart' }]);
});

test('only the newest records of slots are kept', async ({ home }) => {
  home.workflow('flow', { schedule: '* * * * *' });
  await home.addScheduler();
  await home.look(at('00:00'));
  await home.look(at('20:00'));
  const slots = await home.slots('flow');
  expect([slots.length, slots[0]]).toEqual([200, '01-04T16:41 no scheduler was serving the workflow']);
});
