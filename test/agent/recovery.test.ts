import { once } from 'node:events';
import { expect } from 'vitest';
import { callTool, hang } from '../support/model-script.ts';
import { eventually } from '../support/sandbox.ts';
import { awaiting, batch, probe, retry, settle, start, statusesOf, test, timelineOf } from './support.ts';

const stop = ['stop', '--run-id', 'r', 'flow'];
const held = `echo began >> <root>/held; ${awaiting('go')}; echo ended`;

/** Starts the run, and kills its engine once the probe holds. */
async function crash(box, probeOfMoment) {
  const { child } = box.spawn(start);
  await eventually('the moment to crash', probeOfMoment);
  child.kill('SIGKILL');
  await once(child, 'exit');
}

test('a stop cancels the request in flight, and a retry sends it again', async ({ box, agent }) => {
  const model = await agent([callTool('probe'), hang, settle()]);
  const run = box.spawn(start);
  await eventually('the second request', () => model.requests[1]);
  await box.succeeds(stop);
  await model.requests[1].closed;
  expect((await run.ended).code).toBe(1);
  expect(await box.status()).toMatchObject({ status: 'aborted', agent: { turns: 1 } });

  await box.succeeds(retry);
  expect(model.requests[2].text).toBe(model.requests[1].text);
  expect(box.lines('tally')).toHaveLength(1);
});

test("the run's timeout ends a request that never would", async ({ box, agent }) => {
  await agent([hang], { timeout_sec: 1 });
  expect((await box.fails(start)).stderr).toContain('timed out');
});

test('after a stop in a batch, a retry runs only what had not finished', async ({ box, agent }) => {
  const steps = [probe, { id: 'held', run: held }, { id: 'last', run: 'echo last' }];
  const model = await agent([batch('probe', 'held', 'last'), settle()], { steps, max_active_steps: 1 });
  const run = box.spawn(start);
  await eventually('the action', () => box.exists('held'));
  await box.succeeds(stop);
  await run.ended;
  expect(statusesOf(await box.status())).toMatchObject({ probe: 'succeeded', held: 'aborted', last: 'not_started' });

  box.write('go', '');
  await box.succeeds(retry);
  expect([box.lines('tally').length, box.lines('held').length]).toEqual([1, 2]);
  expect(model.results()).toEqual(['fine', 'ended', 'last'].map((log) => `status: succeeded\nlog:\n${log}\n`));
});

test('an action outlives a killed engine, and the retry observes it', async ({ box, agent }) => {
  const steps = [probe, { id: 'held', run: held }];
  const model = await agent([callTool('probe'), callTool('held'), settle()], { steps });
  await crash(box, () => box.exists('held'));
  const view = await box.status();
  expect([view.status, ...timelineOf(view)]).toEqual([
    'interrupted',
    '1 action probe succeeded',
    '2 action held interrupted',
  ]);

  box.workflow('steps: [{run: "false"}]');
  box.write('go', '');
  await box.succeeds(retry);
  expect([box.lines('tally').length, box.lines('held').length, model.requests.length]).toEqual([1, 1, 3]);
  expect(model.results()[1]).toBe('status: succeeded\nlog:\nended\n');
});

test('an engine killed during a request loses only that request', async ({ box, agent }) => {
  const model = await agent([callTool('probe'), hang, settle()]);
  await crash(box, () => model.requests[1]);
  await box.succeeds(retry);
  expect(model.requests[2].text).toBe(model.requests[1].text);
  expect((await box.status()).agent.turns).toBe(2);
});

test('a killed engine adopts the check that was running, and no earlier one', async ({ box, agent }) => {
  const tasks = [
    { name: 'a', description: 'A.', verify: 'echo a >> <root>/tally' },
    { name: 'b', description: 'B.', verify: `[ -e <root>/held ] && exit 0; ${held}; exit 7` },
  ];
  const model = await agent([settle('completed', 'a'), settle('completed', 'b'), settle('completed', 'b')], { tasks });
  await crash(box, () => box.exists('held'));
  box.write('go', '');
  await box.succeeds(retry);
  expect(model.results()[1]).toMatch(/exit status 7\nlog:\nended\n$/);
  expect([box.lines('tally').length, box.lines('held').length]).toEqual([1, 1]);
});

test('a check that a stop cut short has not failed, and a retry runs it again', async ({ box, agent }) => {
  const model = await agent([settle()], { tasks: [{ name: 'healthy', description: 'It answers.', verify: held }] });
  const run = box.spawn(start);
  await eventually('the check', () => box.exists('held'));
  await box.succeeds(stop);
  expect((await run.ended).stderr).not.toContain('check failed');

  box.write('go', '');
  await box.succeeds(retry);
  expect([box.lines('held').length, model.requests.length]).toEqual([2, 1]);
});
