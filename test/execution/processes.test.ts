import { readdirSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { eventually, isRunning, test } from '../support/sandbox.ts';
import { installSay, statusesOf } from '../support/scenarios.ts';

const start = ['start', '--run-id', 'r', 'flow'];
const stop = ['stop', '--run-id', 'r', 'flow'];
const retry = ['retry', '--run-id', 'r', 'flow'];
const hold = 'until test -e <root>/go; do sleep 0.02; done';

/** A child in the group, one that ignores SIGTERM, and an orphan in a session of its own. */
function installBrood(box) {
  box.write(
    'orphan.cjs',
    `const child = require('node:child_process').spawn('sleep', ['300'], { detached: true, stdio: 'ignore' });
console.log(child.pid); child.unref();`,
  );
  box.program(
    'brood',
    `sleep 300 & echo $! >> <root>/pids
(trap '' TERM; exec sleep 300) & echo $! >> <root>/pids
${process.platform === 'linux' ? 'node <root>/orphan.cjs' : 'echo $$'} >> <root>/pids
wait`,
  );
}

async function begin(box, yaml, line = 'began') {
  installSay(box);
  box.workflow(yaml);
  const engine = box.spawn(start);
  await eventually(`"${line}"`, () => box.lines('said').includes(line));
  return engine;
}

async function crash(engine) {
  engine.child.kill('SIGKILL');
  await engine.ended;
}

describe('no process is left behind', () => {
  test('by a timeout', async ({ box }) => {
    installBrood(box);
    await box.start('steps: [{run: brood, timeout_sec: 4}]');
    expect(box.lines('pids').map(isRunning)).toEqual([false, false, false]);
  });

  test('by a stop, which runs the handlers and makes start exit with 1', async ({ box }) => {
    installBrood(box);
    const engine = await begin(
      box,
      `max_clean_up_time_sec: 1
handler_on: {abort: {run: say abort}, failure: {run: say failure}, exit: {run: say exit}}
steps:
  - {id: a, run: say began; brood, repeat_policy: {repeat: until}}
  - {id: b, depends: a, run: say b}`,
    );
    await eventually('the brood', () => box.lines('pids').length === 3);
    await box.succeeds(stop);
    expect((await engine.ended).code).toBe(1);
    expect(box.lines('pids').map(isRunning)).toEqual([false, false, false]);
    expect(statusesOf(await box.reaches('aborted'))).toMatchObject({ a: 'aborted', b: 'not_started' });
    expect(box.lines('said')).toEqual(['began', 'abort', 'exit']);
    await eventually('the keeper to go', () => box.processes().length === 0);
    expect(readdirSync(box.path('tmp'))).toEqual([]);
  });

  test('by a stop of children and loop bodies', async ({ box }) => {
    const engine = await begin(
      box,
      `steps:
  - {action: dag.run, with: {dag: child}}
  - {foreach: {items: [1], steps: [{run: "echo $$ >> <root>/pids; exec sleep 300"}]}}
---
name: child
steps: [{run: "echo $$ >> <root>/pids; say began; exec sleep 300"}]`,
    );
    await eventually('both', () => box.lines('pids').length === 2);
    await box.succeeds(stop);
    await engine.ended;
    expect(box.lines('pids').map(isRunning)).toEqual([false, false]);
    await box.reaches('aborted');
  });
});

describe('signals', () => {
  const trapping = `steps:
  - signal_on_stop: SIGUSR1
    run: for s in USR1 INT TERM; do trap "say $s; exit 0" $s; done; say began; while :; do sleep 0.05 || :; done`;

  test('a stop sends signal_on_stop, and a clean exit after it is still an abort', async ({ box }) => {
    const engine = await begin(box, trapping);
    await box.succeeds(stop);
    await engine.ended;
    expect(box.lines('said')).toEqual(['began', 'USR1']);
    await box.reaches('aborted');
  });

  test('a signal to the engine is passed on instead', async ({ box }) => {
    const engine = await begin(box, trapping);
    engine.child.kill('SIGINT');
    await engine.ended;
    expect(box.lines('said')).toEqual(['began', 'INT']);
    await box.reaches('aborted');
  });
});

describe('when the engine is killed', () => {
  const flow = `steps:
  - {id: a, run: "say began; ${hold}; echo out; echo n=7 >> $DAGU_OUTPUT_FILE; say ended", output: V, outputs: [{name: n}]}
  - {run: "say $V \${steps.a.outputs.n}"}`;

  test('a step that ends meanwhile keeps its output and status', async ({ box }) => {
    await crash(await begin(box, flow));
    box.write('go', '');
    await eventually('the keeper to go', () => box.processes().length === 0);
    await box.succeeds(retry);
    expect(box.lines('said')).toEqual(['began', 'ended', 'out 7']);
  });

  test('a step that still runs is adopted', async ({ box }) => {
    await crash(await begin(box, flow));
    const second = box.spawn(retry);
    await eventually('the claim', () => second.output.stderr.includes('run started'));
    box.write('go', '');
    expect((await second.ended).code).toBe(0);
    expect(box.lines('said')).toEqual(['began', 'ended', 'out 7']);
  });

  test('its timeout still holds', async ({ box }) => {
    await crash(await begin(box, 'steps: [{run: "echo $$ > <root>/pid; say began; exec sleep 300", timeout_sec: 2}]'));
    await eventually('the timeout', () => !isRunning(box.lines('pid')[0]));
    expect((await box.fails(retry)).stderr).toContain('step timed out after');
  });

  test('a stop still reaches the step', async ({ box }) => {
    await crash(await begin(box, 'steps: [{run: "echo $$ > <root>/pid; say began; exec sleep 300"}]'));
    await box.succeeds(stop);
    await box.reaches('aborted');
    expect(isRunning(box.lines('pid')[0])).toBe(false);
  });

  test('a scheduler carries a parent and its child on, and nothing runs twice', async ({ box }) => {
    await crash(
      await begin(
        box,
        `type: chain
steps: [{run: say once}, {action: dag.run, with: {dag: child}}, {run: say last}]
---
name: child
steps: [{run: "say began; ${hold}"}]`,
      ),
    );
    box.spawn(['scheduler']);
    box.write('go', '');
    await box.reaches('succeeded');
    expect(box.lines('said')).toEqual(['once', 'began', 'last']);
  });
});

test("when the keeper is killed, the attempt is interrupted and the step's own rules apply", async ({ box }) => {
  const engine = await begin(
    box,
    `steps:
  - run: test -e <root>/pid && exec say again; echo $$ > <root>/pid; echo $PPID > <root>/keeper; say began; exec sleep 300
    retry_policy: {limit: 1, interval_sec: 0}`,
  );
  process.kill(Number(box.read('keeper')), 'SIGKILL');
  expect((await engine.ended).code).toBe(0);
  expect(box.lines('said')).toEqual(['began', 'again']);
  expect(isRunning(box.lines('pid')[0])).toBe(false);
});
