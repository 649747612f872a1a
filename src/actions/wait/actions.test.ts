import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { failureOf, testAttempt } from '../attempt.fixture.ts';
import { serve } from '../request/server.fixture.ts';
import { action, plant, printed } from '../running.fixture.ts';
import { sleep } from '../sleep.ts';
import { instantOf, readMoment } from './moment.ts';

vi.mock('../sleep.ts', { spy: true });

const MINUTE = 60_000;

test.each([
  ['09:00', '2030-06-01T20:00:00Z', 'Asia/Tokyo', '2030-06-02T00:00:00Z'],
  ['23:59:30', '2030-06-01T02:00:00Z', 'America/New_York', '2030-06-01T03:59:30Z'],
  ['00:00', '2030-06-01T12:00:00Z', 'Asia/Kathmandu', '2030-05-31T18:15:00Z'],
  ['02:30', '2030-03-10T12:00:00Z', 'America/New_York', '2030-03-10T07:30:00Z'],
  ['12:00', '2030-03-10T05:00:00Z', 'America/New_York', '2030-03-10T16:00:00Z'],
  ['01:30', '2030-11-03T12:00:00Z', 'America/New_York', '2030-11-03T05:30:00Z'],
  ['02:30', '2030-10-27T12:00:00Z', 'Europe/Paris', '2030-10-27T00:30:00Z'],
  ['2031-01-01t01:00:00.5+01:00', '2030-01-01T00:00:00Z', undefined, '2031-01-01T00:00:00.500Z'],
])('%s on the day of %s in %s is %s', (until, reference, zone, expected) => {
  expect(instantOf(readMoment(until), Date.parse(reference), zone)).toBe(Date.parse(expected));
});

describe('on the clock, from noon', () => {
  const noon = Date.parse('2030-01-02T12:00:00Z');
  const timezone = 'UTC';
  beforeEach(() => void vi.useFakeTimers({ now: noon }));
  afterEach(() => void vi.useRealTimers());

  async function timeTaken(name, inputs, overrides = {}) {
    const done = printed(name, inputs, overrides).then((out) => [Date.now() - noon, out]);
    await vi.dynamicImportSettled();
    await vi.runAllTimersAsync();
    return done;
  }

  test.each([
    ['wait.duration', { duration: '1h30m' }, 90 * MINUTE],
    ['wait.duration', { duration: '1000h' }, 60_000 * MINUTE],
    ['wait.until', { until: '2030-01-02T12:05:00Z' }, 5 * MINUTE],
    ['wait.until', { until: '12:10', timezone, offset: '-3m' }, 7 * MINUTE],
    ['wait.until', { until: '11:00', timezone }, 0],
    ['wait.until', { until: '11:00', timezone, if_past: 'window', window: '1h' }, 0],
    ['wait.until', { until: '12:01', timezone, if_past: 'fail' }, MINUTE],
  ])('%s %j takes %d ms and prints nothing', async (name, inputs, ms) => {
    expect(await timeTaken(name, inputs)).toEqual([ms, '']);
  });

  test("a clock time is on the day of the run's schedule", async () => {
    const run = { attemptStartedAt: noon, scheduledAt: noon - 13 * 60 * MINUTE };
    expect(await timeTaken('wait.until', { until: '13:00', timezone }, { run })).toEqual([0, '']);
  });

  test.each([{ if_past: 'fail' }, { if_past: 'window', window: '59m' }])('an hour late fails %j', async (inputs) => {
    const failure = await failureOf(printed('wait.until', { until: '11:00', timezone, ...inputs }));
    expect(failure).toContain('has already passed, by 3600s');
  });
});

test.each([
  ['wait.duration', { duration: '1h' }],
  ['wait.until', { until: '2999-01-01T00:00:00Z' }],
  ['wait.file', { path: 'never', poll_interval: '1h' }],
])('a stop ends %s', async (name, inputs) => {
  const attempt = testAttempt();
  vi.mocked(sleep).mockClear();
  const failure = failureOf(action(name).run(inputs, attempt));
  await expect.poll(() => sleep, { timeout: 30_000 }).toHaveBeenCalled();
  attempt.stop();
  expect(await failure).toBe(`${name} was stopped`);
});

test('wait.file looks at once, and again after each pause', async () => {
  const { cwd } = testAttempt();
  vi.mocked(sleep).mockClear();
  await printed('wait.file', { path: 'a', state: 'missing' }, { cwd });
  vi.mocked(sleep).mockImplementationOnce(async () => void plant(cwd, { a: '' }));
  await printed('wait.file', { path: 'a' }, { cwd });
  expect(await failureOf(printed('wait.file', { path: 'a/b' }, { cwd }))).toContain('not a directory');
  vi.mocked(sleep).mockImplementationOnce(async () => rmSync(join(cwd, 'a')));
  await printed('wait.file', { path: 'a', state: 'missing', poll_interval: '250ms' }, { cwd });
  expect(vi.mocked(sleep).mock.calls.map(([ms]) => ms)).toEqual([1000, 250]);
});

test('wait.http polls until the exact status, and notes each new kind of miss', async () => {
  const answers = [503, 503, 'drop', 200, 204];
  const { url, requests } = await serve((response) => {
    const answer = answers.shift();
    return answer === 'drop' ? response.destroy() : response.writeHead(answer).end('private');
  });
  const attempt = testAttempt();
  const inputs = { url, method: 'post', status: '204', headers: { K: 'v' }, body: 'b', poll_interval: '1ms' };
  await action('wait.http').run(inputs, attempt);
  const misses = ['got status 503', 'request failed (UND_ERR_SOCKET)', 'got status 200'];
  expect([attempt.out(), attempt.err()]).toEqual([
    '',
    misses.map((miss) => `waiting for status 204: ${miss}\n`).join(''),
  ]);
  expect(requests[4]).toMatchObject({ method: 'POST', headers: { k: 'v' }, body: Buffer.from('b') });
});

test('wait.http outlasts a request that hangs, but not one that can never be sent', async () => {
  const attempt = testAttempt();
  const { url } = await serve((response) => attempt.err() && response.end());
  await action('wait.http').run({ url, request_timeout: '300ms', poll_interval: '1ms' }, attempt);
  expect(attempt.err()).toBe('waiting for status 200: timeout\n');
  expect(await failureOf(printed('wait.http', { url, headers: { 'a b': 'c' } }))).toContain('cannot send');
});
