import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect } from 'vitest';
import { loadSqlite } from '../../src/store/sqlite-binding.ts';
import { eventually, test } from '../support/sandbox.ts';
import { facts, reaches, runs, startScheduler, untilFile } from './scheduler.ts';

const Sqlite = await loadSqlite();

const enqueue = (box, id, name = 'flow') => box.succeeds(['enqueue', '--run-id', id, name]);
const status = async (box, id) => (await box.succeeds(['status', '--run-id', id, 'flow'])).stdout;

test('two schedulers keep to the limit and the order of a queue, and a queued run says what holds it', async ({
  box,
}) => {
  box.write('home/config.yaml', 'queues: {config: [{name: flow, max_concurrency: 2}]}');
  box.workflow(`
steps:
  - run: |
      echo + >> <root>/tally
      ${untilFile('go')}
      echo - >> <root>/tally`);
  for (const id of ['a', 'b', 'c', 'd', 'e']) await enqueue(box, id);
  expect(await status(box, 'a')).toContain('no scheduler is running');

  await Promise.all([startScheduler(box), startScheduler(box)]);
  await eventually('two runs to start', () => box.lines('tally').length >= 2);
  expect(await status(box, 'c')).toContain('queue "flow" is at its limit of 2, taken by flow:b, flow:a');
  box.write('go', '');
  await eventually('all to succeed', async () => (await runs(box, { statuses: ['succeeded'] })).length === 5);
  let live = 0;
  const levels = box.lines('tally').map((sign) => (sign === '+' ? ++live : --live));
  expect([levels.length, Math.max(...levels)]).toEqual([10, 2]);
});

test('a queued run that cannot be loaded fails once, and the run behind it starts', async ({ box }) => {
  box.workflow('steps: [{run: echo first}]');
  await enqueue(box, 'broken');
  const db = new Sqlite(box.path('home/reprise/data/reprise.db'));
  db.exec("update definitions set body = replace(body, 'steps', 'stepz')").close();
  box.workflow('steps: [{run: echo second}]');
  await enqueue(box, 'r');

  await startScheduler(box);
  await reaches(box, 'succeeded');
  expect((await reaches(box, 'failed', 'flow', 'broken')).error).toMatch(/cannot be loaded.*stepz/s);
  expect(await facts(box, 'flow', 'broken')).toEqual(['run.created', 'run.queued', 'run.ended']);
  const shown = await box.run(['status', '--run-id', 'broken', 'flow']);
  expect(shown.stdout + shown.stderr).toContain('stepz');
});

test('a run whose secret the scheduler cannot read stays queued, says so and holds up no other', async ({ box }) => {
  const env = { TOKEN: 'a-long-token' };
  const secretive = `
type: chain
secrets: [{name: KEY, provider: env, key: TOKEN}]
steps: [{id: ask, action: human.task, with: {prompt: Go?}}, {run: 'true'}]`;
  await box.start(secretive, [], { env });
  await startScheduler(box);
  await box.succeeds(box.decision('complete', 'ask'), { env });
  box.workflow('queue: flow\nsteps: [{run: "true"}]', 'other');
  await enqueue(box, 'r', 'other');
  await reaches(box, 'succeeded', 'other');
  expect(await status(box, 'r')).toMatch(/TOKEN/);

  await startScheduler(box, env);
  await reaches(box, 'succeeded');
});

test('a run whose variables are slow to work out holds up no other queue', async ({ box }) => {
  box.workflow(`env: {SLOW: "\`${untilFile('go')}\`"}\nsteps: [{run: "true"}]`, 'a-slow');
  box.workflow('steps: [{run: "true"}]');
  await enqueue(box, 'r', 'a-slow');
  await enqueue(box, 'r');
  await startScheduler(box);
  await reaches(box, 'succeeded');
  box.write('go', '');
  await reaches(box, 'succeeded', 'a-slow');
});

test.for(['SIGKILL', 'SIGTERM'])(
  'a step outlives a scheduler that gets %s, and another adopts it',
  async (signal, { box }) => {
    box.workflow(`steps:\n  - run: echo once >> <root>/tally; ${untilFile('go')}`);
    const first = await startScheduler(box);
    await enqueue(box, 'r');
    await eventually('the step to start', () => box.exists('tally'));
    await startScheduler(box);
    first.child.kill(signal);
    expect((await first.ended).code).toBe(signal === 'SIGTERM' ? 0 : null);
    box.write('go', '');
    await reaches(box, 'succeeded');
    expect(box.lines('tally')).toEqual(['once']);
  },
);

test('a scheduler answers on its health port, and a second starts without it', async ({ box }) => {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  const env = { REPRISE_SCHEDULER_PORT: String(port) };

  const first = await startScheduler(box, env);
  const reply = await eventually('an answer', () => fetch(`http://127.0.0.1:${port}/health`).catch(() => undefined));
  expect(await reply.json()).toEqual({ status: 'healthy' });
  const second = await startScheduler(box, env);
  await eventually('a warning', () => second.output.stderr.includes(`127.0.0.1:${port}`));
  first.child.kill();
  expect((await first.ended).code).toBe(0);
  box.workflow('steps: [{run: "true"}]');
  await enqueue(box, 'r');
  await reaches(box, 'succeeded');
});
