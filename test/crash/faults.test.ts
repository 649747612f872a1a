import { execFileSync, spawnSync } from 'node:child_process';
import { chmodSync, cpSync, readFileSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect } from 'vitest';
import { loadSqlite } from '../../src/store/sqlite-binding.ts';
import { command, eventually, test } from '../support/sandbox.ts';
import { crash, database, expectMessage, held, retry, start, startHeld } from './support.ts';

const Sqlite = await loadSqlite();

const asks = `type: chain
steps:
  - run: echo first >> <root>/tally
  - {id: ask, action: human.task, with: {prompt: Well?}}
  - run: echo last >> <root>/tally`;

/** Runs the command at the end of a shell script. */
function after(box, script, args, options = {}) {
  const argv = ['-c', `${script}; exec "$@"`, 'sh', process.execPath, command(), ...args];
  const { status, stderr } = spawnSync('/bin/sh', argv, { cwd: box.root, env: box.env, encoding: 'utf8', ...options });
  return { code: status, stderr };
}

async function expectNothingLost(box) {
  await box.succeeds(box.decision('complete', 'ask'));
  await box.reaches('succeeded');
  expect(box.lines('tally')).toEqual(['first', 'last']);
}

test('a disk with no room refuses a decision, which can be made again', async ({ box }) => {
  await box.start(asks);
  const full = after(box, 'ulimit -f 1', box.decision('complete', 'ask'));
  expectMessage(full, /cannot use the store at .*reprise\.db: .*Check that its disk has room/);
  await expectNothingLost(box);
});

test('a store that fills in the middle of a run drops it, and a retry repeats no step', async ({ box }) => {
  await box.start(asks);
  const numbers = Array.from({ length: 200 }, (_, index) => String(index));
  box.workflow(`type: chain\nsteps: [${numbers.map((number) => `{run: echo ${number} >> <root>/long}`)}]`, 'long');
  const full = after(box, 'ulimit -f 1000', ['start', '--run-id', 'r', 'long']);
  expectMessage(full, /Error: cannot use the store at .*Check that its disk has room/);
  expect(box.lines('long').length).toBeGreaterThan(0);
  expect((await box.status('long')).status).toBe('interrupted');
  await box.succeeds(['retry', '--run-id', 'r', 'long']);
  expect(box.lines('long')).toEqual(numbers);
  await expectNothingLost(box);
});

test.for(['clears', 'lasts'])('a spool with no room fails no step, if that %s', async (how, { box }) => {
  box.workflow(`type: chain
steps:
  - run: cd "$DAG_RUN_WORK_DIR/.."; echo "$PWD"/spool.* > <root>/spool; ln -sf /dev/full spool.*
  - run: echo last >> <root>/tally`);
  const engine = box.spawn(start);
  await eventually('the warning', () => engine.output.stderr.includes("trying again: cannot note a step's start"));
  if (how === 'lasts') expectMessage(await engine.ended, /Error: cannot note .*Check that its disk has room/);
  expect(box.lines('tally')).toEqual([]);
  rmSync(box.lines('spool')[0]);
  const { code, stderr } = await (how === 'lasts' ? box.run(retry) : engine.ended);
  expect([code, box.lines('tally')], stderr).toEqual([0, ['last']]);
  expect((await box.status()).steps[1].attempts).toHaveLength(1);
});

test('a result that finds no room in the spool is noted once there is some', async ({ box }) => {
  const engine = await startHeld(
    box,
    `type: graph
steps:
  - run: "${held}"
  - {id: quick, run: "echo $PPID > <root>/keeper; until [ -e <root>/end ]; do sleep 0.05; done; touch <root>/ended"}
  - {depends: quick, run: touch <root>/go}`,
  );
  const keeper = await eventually('the keeper', () => box.lines('keeper')[0]);
  await crash(engine);
  const limitFiles = (bytes) => execFileSync('prlimit', ['--pid', keeper, `--fsize=${bytes}:`]);
  limitFiles(1);
  box.write('end', '');
  await eventually('the step to end', () => box.exists('ended'));
  const second = box.spawn(retry);
  await eventually('the claim', () => second.output.stderr.includes('run started'));
  limitFiles('unlimited');
  await box.reaches('succeeded');
});

test('a log that has no room fails its step, with the reason', async ({ box }) => {
  box.workflow('steps: [{run: yes | head -c 3000000}]');
  expectMessage(after(box, 'ulimit -f 2000', start), /EFBIG|file too large/i);
  await box.succeeds(retry);
});

test('steps that have used up every file descriptor still time out', ({ box }) => {
  box.workflow(`type: graph\nsteps: [${Array(20).fill('{run: sleep 30, timeout_sec: 1}')}]`);
  // A step takes seven, so one of these leaves none over.
  for (let limit = 100; limit < 107; limit += 1) {
    const { stderr } = after(box, `ulimit -n ${limit}`, ['start', 'flow']);
    expect(stderr).toMatch(/too many open files.*timed out/s);
    expect(stderr).not.toContain('interrupted');
  }
});

test('a decision gives up on a database that stays locked, and can be made again', async ({ box }) => {
  await box.start(asks);
  const rival = new Sqlite(box.path(database)).exec('begin immediate');
  const refused = await box.run(box.decision('complete', 'ask')).finally(() => rival.close());
  expectMessage(refused, /cannot use the store at .*database is locked\. Another program holds its write lock/);
  await expectNothingLost(box);
});

test('a home that cannot be written says so', async ({ box }) => {
  await box.start(asks);
  await box.settles();
  // Permissions do not hold for root, so the command gives that up once it has loaded what only root may read.
  const unprivileged = box.write(
    'unprivileged.cjs',
    `const fs = require('node:fs');
const { openSync } = fs;
fs.openSync = (path, ...rest) => {
  if (String(path).endsWith('reprise.db') && process.getuid() === 0) process.setuid(65534);
  return openSync(path, ...rest);
};`,
  );
  chmodSync(box.root, 0o755);
  execFileSync('chmod', ['-R', 'a+rX,a-w', box.home]);
  const refused = await box.run(box.decision('complete', 'ask'), {
    env: { NODE_OPTIONS: `--require ${unprivileged}` },
  });
  execFileSync('chmod', ['-R', 'u+w,go-rwx', box.home]);
  expectMessage(refused, /cannot use the store at .*must be able to write to it/);
  await expectNothingLost(box);
});

test('a locked database can be read, and a run goes on once it is free', async ({ box }) => {
  const engine = await startHeld(
    box,
    `type: chain\nsteps: [{run: "${held}; touch <root>/ended"}, {run: echo last >> <root>/tally}]`,
  );
  const rival = new Sqlite(box.path(database)).exec('begin immediate');
  box.write('go', '');
  await eventually('the step to end', () => box.exists('ended'));
  expect((await box.status()).status).toBe('running');
  expect(box.lines('tally')).toEqual(['held']);
  rival.close();
  expect((await engine.ended).code).toBe(0);
  expect(box.lines('tally')).toEqual(['held', 'last']);
});

test.for([0, 4096])('a database that is damaged from byte %i on is reported and left alone', async (from, { box }) => {
  await box.start(asks);
  await box.settles();
  cpSync(dirname(box.path(database)), box.path('whole'), { recursive: true });
  const damaged = readFileSync(box.path(database)).fill('x', from);
  box.write(database, damaged);
  for (const args of [['status', 'flow'], ['start', 'flow'], box.decision('complete', 'ask')])
    expectMessage(await box.run(args), /cannot use the store at .*It is damaged/);
  expect(readFileSync(box.path(database)).equals(damaged)).toBe(true);
  cpSync(box.path('whole'), dirname(box.path(database)), { recursive: true });
  await expectNothingLost(box);
});

test('a command in a deleted directory says so', ({ box }) => {
  box.workflow(asks);
  expectMessage(after(box, 'mkdir gone; cd gone; rmdir ../gone', start), /the current directory has been deleted/);
});

test('a run whose scratch directory was deleted while it waited says so', async ({ box }) => {
  await box.start(`type: chain
steps: [{run: pwd > <root>/scratch}, {id: ask, action: human.task, with: {prompt: Well?}}, {run: touch made}]`);
  rmSync(box.lines('scratch')[0], { recursive: true });
  await box.succeeds(box.decision('complete', 'ask'));
  expect(readFileSync((await box.reaches('succeeded')).log, 'utf8')).toMatch(/the working directory \S+ is missing/);
});

test('a working directory that is deleted between two steps fails the second', async ({ box }) => {
  const { code, stderr } = await box.start(
    'working_dir: <root>/work\ntype: chain\nsteps: [{run: "true"}, {run: rmdir <root>/work}, {run: touch made}]',
  );
  expect(stderr).toMatch(/"cmd_3" failed: the working directory \S+\/work is gone/);
  expect([code, box.exists('work')]).toEqual([1, false]);
});
