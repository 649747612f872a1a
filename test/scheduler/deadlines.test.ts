import { expect } from 'vitest';
import { eventually, test } from '../support/sandbox.ts';
import { facts, reaches, startScheduler } from './scheduler.ts';

const review = (deadlines) => `
handler_on: {failure: {run: touch <root>/failed}}
steps:
  - {id: review, action: human.task, with: {prompt: Go?, ${deadlines}}, continue_on: {failure: true, mark_success: true}}
  - {id: merge, depends: review, run: touch <root>/merged}`;

test('a scheduler reminds until the task is decided', async ({ box }) => {
  await box.start(review('remind_every: 1s'));
  await startScheduler(box);
  await eventually('two reminders', async () => (await facts(box)).filter((type) => type === 'round.reminded')[1]);
  await box.succeeds(box.decision('complete', 'review'));
  expect((await reaches(box, 'succeeded')).dueAt).toBeUndefined();
});

test('a scheduler expires a task, and nothing after it runs', async ({ box }) => {
  await box.start(review('expires_after: 1s'));
  await startScheduler(box);
  expect((await reaches(box, 'failed')).error).toMatch(/step "review" failed: expired at/);
  expect([box.exists('failed'), box.exists('merged')]).toEqual([true, false]);
});

test('a late decision is refused although no scheduler has been up', async ({ box }) => {
  await box.start(review('expires_after: 1s'));
  const started = Date.now();
  await eventually('the expiry', () => Date.now() > started + 1000);
  expect((await box.fails(box.decision('complete', 'review'))).stderr).toContain('it expired at');
  await reaches(box, 'failed');
  expect([box.exists('failed'), box.exists('merged')]).toEqual([true, false]);
});

const flaky = (policy) => `
type: chain
retry_policy: {${policy}}
handler_on: {failure: {run: echo failure >> <root>/tally}}
steps:
  - run: echo first >> <root>/tally
  - run: echo second >> <root>/tally; false`;

test('a failed run is retried up to its limit, and only then is its failure handled', async ({ box }) => {
  await box.start(flaky('limit: 2, interval_sec: 1'));
  await Promise.all([startScheduler(box), startScheduler(box)]);
  await eventually('the failure handler', () => box.lines('tally').includes('failure'));
  expect(await reaches(box, 'failed')).toMatchObject({ autoRetryCount: 2, autoRetryLimit: 2, trigger: 'retry' });
  expect(box.lines('tally')).toEqual(['first', 'second', 'second', 'second', 'failure']);
});

test('stop cancels a pending retry only when it is given the id', async ({ box }) => {
  await box.start(flaky('limit: 1, interval_sec: 600'));
  await box.succeeds(['stop', 'flow']);
  expect((await reaches(box, 'failed')).dueAt).toBeGreaterThan(Date.now());
  await box.succeeds(['stop', '--run-id', 'r', 'flow']);
  expect((await reaches(box, 'aborted')).dueAt).toBeUndefined();
});
