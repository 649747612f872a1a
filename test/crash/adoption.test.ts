import { spawn } from 'node:child_process';
import { readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { loadSqlite } from '../../src/store/sqlite-binding.ts';
import { startScheduler } from '../scheduler/scheduler.ts';
import { eventually, isRunning, test } from '../support/sandbox.ts';
import { crash, database, held, retry, start, startHeld, untilHeld } from './support.ts';

const Sqlite = await loadSqlite();

test("status shows neither a dead run's steps nor its loops' as running", async ({ box }) => {
  await crash(await startHeld(box, `steps: [{foreach: {items: [1], steps: [{run: "${held}"}]}}]`));
  const { status, steps } = await box.status();
  expect([status, steps[0].status, steps[0].items[0].steps[0].status]).toEqual(Array(3).fill('interrupted'));
  expect((await box.succeeds(['status', 'flow'])).stdout).not.toMatch(/running/i);
});

test('a step is adopted although it has removed its own input', async ({ box }) => {
  const input = box.write('input', 'text');
  await crash(await startHeld(box, `steps: [{stdin: ${input}, run: "rm ${input}; ${held}"}]`));
  box.write('go', '');
  await box.succeeds(retry);
  expect(box.lines('tally')).toEqual(['held']);
});

test('SIGTERM to a scheduler leaves the steps of a child to the next', async ({ box }) => {
  box.workflow(`steps: [{action: dag.run, with: {dag: child}}]\n---\nname: child\nsteps: [{run: "${held}"}]`);
  await box.succeeds(['enqueue', '--run-id', 'r', 'flow']);
  const first = await startScheduler(box);
  await untilHeld(box);
  first.child.kill('SIGTERM');
  expect((await first.ended).code).toBe(0);
  await startScheduler(box);
  box.write('go', '');
  await box.reaches('succeeded');
  expect(box.lines('tally')).toEqual(['held']);
});

test('a child that was cleaning up after a stop is not stopped again when it is adopted', async ({ box }) => {
  const engine = await startHeld(
    box,
    `steps: [{action: dag.run, with: {dag: child}}]
---
name: child
max_clean_up_time_sec: 1
handler_on: {abort: {run: "touch <root>/cleaning; until [ -e <root>/end ]; do sleep 0.05; done; echo cleaned >> <root>/tally"}}
steps: [{run: "${held}"}]`,
  );
  await box.succeeds(['stop', '--run-id', 'r', 'flow']);
  await eventually('the handler to begin', () => box.exists('cleaning'));
  await crash(engine);
  // Within the clean-up time, a second stop does nothing.
  await sleep(1100);
  const adopter = box.spawn(retry);
  await eventually('the child to be adopted', () => countEvents(box, 'run.claimed') === 4);
  box.write('end', '');
  await adopter.ended;
  expect(box.lines('tally')).toEqual(['held', 'cleaned']);
  expect(countEvents(box, 'run.stopped')).toBe(2);
});

function countEvents(box, type) {
  const sqlite = new Sqlite(box.path(database));
  const count = sqlite.prepare("select count(*) from events where body ->> 'type' = ?").pluck().get(type);
  sqlite.close();
  return count;
}

test("a process that has got a step's id is not signalled", async ({ box }) => {
  await crash(await startHeld(box, `steps: [{run: "echo $PPID > <root>/keeper; ${held}"}]`));
  const runs = box.path('home/reprise/data/runs');
  const spool = `${runs}/${readdirSync(runs, { recursive: true }).find((name) => name.includes('/spool.'))}`;
  await eventually('the note of the process', () => readFileSync(spool, 'utf8').includes('"process"'));
  process.kill(Number(box.read('keeper')), 'SIGKILL');
  // Where start times are in seconds, the two must differ.
  await sleep(1000);
  const bystander = spawn('sleep', ['300'], { detached: true, stdio: 'ignore' });
  box.children.push(bystander);
  writeFileSync(spool, readFileSync(spool, 'utf8').replace(/"process":"\d+/, `"process":"${bystander.pid}`));
  expect((await box.fails(retry)).stderr).toContain('interrupted');
  expect(isRunning(bystander.pid)).toBe(true);
});

test('a step after an approval succeeds however far its engine falls behind', async ({ box }) => {
  const jump = clockOf(box);
  await box.start(`type: chain
handler_on: {failure: {run: echo failure >> <root>/tally}}
steps: [{id: gate, run: "true", approval: {}}, {run: "${held}; touch <root>/ended", timeout_sec: 150}]`);
  const scheduler = await startScheduler(box, jump.env);
  await box.succeeds(['approval', 'approve', '--run-id', 'r', '--step', 'gate', 'flow']);
  await untilHeld(box);
  await eventually('the store to be free', () => {
    // The frozen process must not hold the write lock.
    const rival = new Sqlite(box.path(database)).exec('begin immediate');
    scheduler.child.kill('SIGSTOP');
    return rival.close();
  });
  jump.by(200_000);
  await startScheduler(box, jump.env);
  box.write('go', '');
  await eventually('the step to end', () => box.exists('ended'));
  expect((await box.fails(retry)).stderr).toContain('is still running');
  scheduler.child.kill('SIGCONT');
  await box.reaches('succeeded');
  expect(box.lines('tally')).toEqual(['held']);
});

test('a clock that is set back draws out no pause and no timeout', async ({ box }) => {
  const jump = clockOf(box);
  box.workflow(`timeout_sec: 8
steps: [{run: "test -e <root>/once || { touch <root>/once; exit 1; }; ${held}", retry_policy: {limit: 1, interval_sec: 2}}]`);
  const engine = box.spawn(start, { env: jump.env });
  await eventually('the first attempt', () => box.exists('once'));
  jump.by(-86_400_000);
  expect((await engine.ended).stderr).toMatch(/the clock has been set back by 86400 s.*timed out/s);
  expect(box.lines('tally')).toEqual(['held']);
});

test("a clock that is set forward is reported, and leaves a command's timeout alone", async ({ box }) => {
  const jump = clockOf(box);
  const engine = await startHeld(box, `steps: [{run: "${held}", timeout_sec: 600}]`, { env: jump.env });
  jump.by(86_400_000);
  box.write('go', '');
  expect(await engine.ended).toMatchObject({ code: 0, stderr: expect.stringContaining('jumped 86400 s forward') });
});

/** A wall clock that the test can move, for the commands that are given `env`. */
function clockOf(box) {
  const offset = box.write('offset', '0');
  const preload = box.write(
    'clock.cjs',
    `const { now } = Date;\nDate.now = () => now() + Number(require('node:fs').readFileSync('${offset}', 'utf8'));`,
  );
  const by = (ms) => renameSync(box.write('next-offset', String(ms)), offset);
  return { env: { NODE_OPTIONS: `--require ${preload}` }, by };
}
