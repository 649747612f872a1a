import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { openSqliteStore } from '../../src/store/sqlite.ts';
import { Random } from '../simulation/random.ts';
import { brokenGuarantees } from '../support/guarantees.ts';
import { eventually, test } from '../support/sandbox.ts';
import { Client } from '../support/server.ts';

const KILLS = Number(process.env.KILLS ?? 8);
const LANES = 4;
const MOST_LIVE_RUNS = 6;

const form = '{type: object, properties: {note: {type: string}}}';
const flow = `handler_on: {init: {run: act}, wait: {run: act}, failure: {run: act}, exit: {run: act}}
steps:
  - {id: poll, run: act, repeat_policy: {repeat: until, condition: act flaky, limit: 4}}
  - {id: shaky, run: act flaky, retry_policy: {limit: 2, interval_sec: 0}, continue_on: {failure: true}}
  - {id: call, depends: poll, action: dag.run, with: {dag: child}, parallel: [a, b]}
  - {id: loop, depends: shaky, foreach: {items: [1, 2], steps: [{run: act}]}}
  - id: look
    depends: loop
    action: human.task
    with: {prompt: Well, form: ${form}, push_back: {rewind_to: shaky, form: ${form}}}
  - {id: ship, depends: [look, call], run: act}
---
name: child
handler_on: {exit: {run: act}}
steps: [{run: act}, {run: act, preconditions: act}]`;

test('SIGKILL at random moments breaks no guarantee', { timeout: 120_000 + KILLS * 10_000 }, async ({ box }) => {
  box.workflow(flow);
  box.program(
    'act',
    `code=0; [ "$1" = flaky ] && code=$(($$ % 2))
echo "$_REPRISE_STEP $code" >> <root>/tally; sleep 0.0$(($$ % 10)); exit $code`,
  );
  const key = (await box.succeeds(['keys', 'create', 'test', '--role', 'admin'])).stdout.trim();
  const store = await openSqliteStore(join(box.home, 'reprise/data'));
  const random = new Random(process.env.SEED ?? 1);
  const env = { REPRISE_SCHEDULER_PORT: '0' };
  const [asked, acknowledged, killed] = [new Set(), [], []];
  const live = () => store.listRuns({ statuses: ['running', 'queued', 'waiting'] });

  async function decide(verb, row) {
    const note = `note${asked.size}`;
    asked.add(note);
    const { code } = await box.run([
      'human-task',
      verb,
      '--run-id',
      row.id,
      '--step',
      'look',
      '--input',
      `note=${note}`,
      'flow',
    ]);
    if (code === 0) acknowledged.push(note);
  }

  async function killOne() {
    const rows = await live();
    const dead = rows.find((row) => row.isOrphaned);
    const mayStart = rows.length < MOST_LIVE_RUNS;
    const kind = random.pick([
      'scheduler',
      'server',
      ...(mayStart ? ['start', 'start'] : []),
      ...(dead ? ['retry'] : []),
    ]);
    const args = { start: ['flow'], retry: ['--run-id', dead?.id, 'flow'], server: ['--port', '0'] }[kind] ?? [];
    const { child, output, ended } = box.spawn([kind, ...args], { env });
    const isUp = () => /started|listening/.test(output.stdout + output.stderr) || child.exitCode !== null;
    await eventually(`${kind} to be up`, isUp, 120);
    const url = /listening on (\S+)\n/.exec(output.stdout)?.[1];
    if (url && mayStart) await new Client(url, { Authorization: `Bearer ${key}` }).post('/dags/flow/start');
    // On a slow machine, every kill would otherwise come before the first step.
    const before = box.read('tally').length;
    const patience = random.chance(0.7) ? Date.now() + 5000 : 0;
    await eventually('a step', () => box.read('tally').length > before || Date.now() > patience);
    await sleep(random.below(random.pick([30, 200, 800])));
    child.kill('SIGKILL');
    expect((await ended).stderr).not.toMatch(/unexpected error|\n\s+at /);
    if (child.signalCode === 'SIGKILL') killed.push(kind);
    const open = random.pick(await store.listAwaitingDecision());
    if (open && random.chance(0.6)) await decide(random.chance(0.3) ? 'push-back' : 'complete', open);
  }

  await Promise.all(
    Array.from({ length: LANES }, async () => {
      while (killed.length < KILLS) await killOne();
    }),
  );
  box.spawn(['scheduler'], { env });
  const settle = async () => {
    for (const row of await store.listAwaitingDecision()) await decide('complete', row);
    return (await live()).length === 0;
  };
  await eventually('every run to finish', settle, 100);

  const rows = await store.listRuns({});
  for (const { key: parentKey } of rows) rows.push(...(await store.listRuns({ parentKey })));
  const launches = box.lines('tally').map((line) => {
    const [, run, operation, code] = /:(\w+):(\d+)> (\d)$/.exec(line);
    return { key: `${run}.${operation}.`, result: { error: code === '1' } };
  });
  const facts = { launches, asked, acknowledged, idOf: (event) => event.input?.note };
  const problems = await brokenGuarantees(
    store,
    rows.map((row) => row.key),
    facts,
  );
  await store.close();
  if (process.env.KILLS)
    console.log(
      `${killed.length} kills, ${rows.length} runs, ${launches.length} commands, ${acknowledged.length} decisions`,
    );
  expect(problems).toEqual([]);
  expect(rows.filter((row) => !row.parentKey && row.status === 'failed').map((row) => row.error)).toEqual([]);
  expect(launches.length).toBeGreaterThan(KILLS);
});
