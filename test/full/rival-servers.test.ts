import { afterAll, expect } from 'vitest';
import { testOn } from '../support/machines.ts';
import { Postgres } from '../support/postgres.ts';
import { eventually } from '../support/sandbox.ts';
import { startServer } from '../support/server.ts';

const postgres = await Postgres.create();
afterAll(() => postgres.remove());
const test = testOn(postgres);

/** A server with a scheduler in a home of its own for each config, all with the same workflow. */
async function rivals(machines, yaml, configs = ['', '']) {
  const all = [];
  const key = (await machines.desk.succeeds(['keys', 'create', 'test', '--role', 'operator'])).stdout.trim();
  for (const [index, config] of configs.entries()) {
    const box = machines.add('abc'[index]);
    box.write('home/config.yaml', config);
    const flow = yaml.replaceAll('<root>', machines.desk.root);
    box.workflow(flow);
    const server = await startServer(box, { command: 'start-all' });
    all.push({ server, api: server.as(key) });
  }
  await eventually('the schedulers', async () => (await machines.store.schedulers()).length === configs.length);
  return all;
}

test.concurrent('a slot of a schedule fires once', async ({ machines }) => {
  const all = await rivals(machines, "schedule: '* * * * *'\nsteps: [{run: 'say ${context.run.scheduled_at}'}]", [
    '',
    '',
    '',
  ]);
  const slot = new Date(Math.ceil(Date.now() / 60_000) * 60_000).toISOString().slice(0, 16);
  const fired = () => machines.said().filter((line) => line.includes(slot));
  await eventually('the slot', () => fired().length > 0, 90);
  // A scheduler that stops has finished its look at the timetable.
  await Promise.all(all.map(({ server }) => server.child.kill() && server.ended));
  expect(fired()).toHaveLength(1);
  expect(await machines.store.listRuns({ name: 'flow' })).toHaveLength(
    new Set(machines.said().map((line) => line.slice(2))).size,
  );
  expect(all.map(({ server }) => server.output.stderr).join('')).not.toMatch(/error/i);
});

test.concurrent('the lowest limit of a queue holds for every scheduler', async ({ machines }) => {
  const limit = (most) => `queues: {config: [{name: flow, max_concurrency: ${most}}]}`;
  const yaml = "steps: [{run: 'say in $DAG_RUN_ID; sleep 1; say out $DAG_RUN_ID'}]";
  const all = await rivals(machines, yaml, [limit(2), limit(5), limit(5)]);
  const ids = Array.from({ length: 9 }, (_, index) => `r${index}`);
  await Promise.all(ids.map((dagRunId, index) => all[index % 3].api.post('/dags/flow/enqueue', { dagRunId })));
  for (const id of ids) await machines.reaches('succeeded', id);
  const marks = machines.said().map((line) => line.split(' '));
  expect(
    marks
      .filter(([, way]) => way === 'in')
      .map(([, , id]) => id)
      .sort(),
  ).toEqual(ids);
  const inside = (count) => marks.slice(0, count).reduce((sum, [, way]) => sum + (way === 'in' ? 1 : -1), 0);
  expect(Math.max(...marks.map((_, count) => inside(count)))).toBe(2);
});

test.concurrent('of rival decisions one counts, and it wakes the server that drives the run', async ({ machines }) => {
  const yaml = `type: graph
steps:
  - run: until test -e <root>/go; do sleep 0.1; done
  - {id: look, action: human.task, with: {prompt: Well?, form: {type: object, properties: {by: {type: string}}}}}
  - {depends: look, run: 'touch <root>/go; say \${steps.look.outputs.by}'}`;
  const [a, b, c] = await rivals(machines, yaml, ['', '', '']);
  const stream = await c.api.listen('/events');
  await a.api.run(({ openTasks }) => openTasks.length > 0);
  const decide = ({ api }, by) => api.send('POST', '/dag-runs/flow/r/human-tasks/look/complete', { by });
  const answers = await Promise.all([decide(b, 'b'), decide(c, 'c')]);
  expect(answers.map(({ status }) => status).sort()).toEqual([200, 409]);
  await machines.reaches('succeeded');
  expect(machines.said()).toEqual([answers[0].status === 200 ? 'a b' : 'a c']);
  await eventually("another server's stream to tell of the end", () =>
    JSON.stringify(stream.events).includes('succeeded'),
  );
  stream.close();
});
