import { statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { openSqliteStore } from '../../src/store/sqlite.ts';
import { eventually } from '../support/sandbox.ts';
import { Client } from '../support/server.ts';

const MOST_LIVE_RUNS = 8;
const env = { REPRISE_SCHEDULER_PORT: '0' };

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

const act = `code=0; [ "$1" = flaky ] && code=$(($$ % 2))
echo "$_REPRISE_STEP began" >> <root>/tally; sleep 0.$(($$ % 3))$(($$ % 10))
echo "$_REPRISE_STEP $code" >> <root>/tally; exit $code`;

/** Keeps runs going in a sandbox, kills the processes that drive them, and notes what those had acknowledged. */
export class Killing {
  asked = new Set();
  acknowledged = [];
  acknowledgedRuns = [];
  /** For each kill: the command, and whether it was driving a run. */
  kills = [];

  static async open(box, random) {
    box.workflow(flow);
    box.program('act', act);
    box.write('tally', '');
    box.write('home/config.yaml', 'queues: {config: [{name: flow, max_concurrency: 4}]}');
    const key = (await box.succeeds(['keys', 'create', 'test', '--role', 'admin'])).stdout.trim();
    const store = await openSqliteStore(join(box.home, 'reprise/data'));
    return Object.assign(new Killing(), { box, random, store, headers: { Authorization: `Bearer ${key}` } });
  }

  live() {
    return this.store.listRuns({ statuses: ['running', 'queued', 'waiting'] });
  }

  /** Starts a command that drives runs, gives it work and kills it. */
  async killEngine(kind) {
    const { box, random } = this;
    const rows = await this.live();
    const dead = random.pick(rows.filter((row) => row.isOrphaned));
    const mayStart = rows.length < MOST_LIVE_RUNS;
    if ((kind === 'start' && !mayStart) || (kind === 'retry' && !dead)) return;
    const args = { start: ['flow'], retry: ['--run-id', dead?.id, 'flow'], server: ['--port', '0'] }[kind] ?? [];
    const process = box.spawn([kind, ...args], { env });
    const { child, output } = process;
    const isUp = () => /started|listening/.test(output.stdout + output.stderr) || child.exitCode !== null;
    let requests: Promise<unknown> | undefined;
    // The others die while they start up, open the store or adopt.
    if (random.chance(0.8)) {
      await eventually(`${kind} to be up`, isUp, 120);
      const url = /listening on (\S+)\n/.exec(output.stdout)?.[1];
      if (url) requests = this.request(new Client(url, this.headers), mayStart);
      if (random.chance(0.7)) await this.nextStep();
    }
    await this.kill(kind, process, random.below(random.pick([30, 200, 800])));
    // Node's `fetch` may never settle when its server dies under it.
    await Promise.race([requests, sleep(2000)]);
  }

  /** On a slow machine, every kill would otherwise come before the first step. */
  nextStep() {
    const size = () => statSync(this.box.path('tally')).size;
    const [before, patience] = [size(), Date.now() + 2000];
    return eventually('a step', () => size() > before || Date.now() > patience);
  }

  async kill(kind, { child, ended }, afterMs) {
    await Promise.race([sleep(afterMs), ended]);
    child.kill('SIGKILL');
    const wasDriving = (await this.live()).some(
      (row) => row.status === 'running' && Number.parseInt(row.owner, 10) === child.pid,
    );
    expect((await ended).stderr).not.toMatch(/unexpected error|\n\s+at /);
    if (child.signalCode === 'SIGKILL') this.kills.push({ kind, wasDriving });
  }

  /** The server may die at any point of these. */
  async request(api, mayStart) {
    const post = (path, body) => api.send('POST', path, body).catch(() => ({}));
    const started = mayStart && (await post('/dags/flow/start', {}));
    if (started.status < 300) this.acknowledgedRuns.push(started.body.dagRunId);
    for (const { id } of await this.store.listAwaitingDecision()) {
      const note = this.note();
      const { status } = await post(`/dag-runs/flow/${id}/human-tasks/look/${this.verb()}`, { note });
      if (status < 300) this.acknowledged.push(note);
    }
  }

  /** Decides a task from the command line, which may be killed too. */
  async decideOne() {
    const open = this.random.pick(await this.store.listAwaitingDecision());
    if (open) await this.decide(this.verb(), open, this.random.maybe(0.3, this.random.below(400)));
  }

  async decide(verb, { id }, killAfterMs = undefined) {
    const note = this.note();
    const process = this.box.spawn([
      'human-task',
      verb,
      '--run-id',
      id,
      '--step',
      'look',
      '--input',
      `note=${note}`,
      'flow',
    ]);
    if (killAfterMs !== undefined) await this.kill('decision', process, killAfterMs);
    if ((await process.ended).code === 0) this.acknowledged.push(note);
  }

  verb() {
    return this.random.chance(0.3) ? 'push-back' : 'complete';
  }

  note() {
    const note = `note${this.asked.size}`;
    this.asked.add(note);
    return note;
  }

  /** Lets a scheduler live, and completes every task. */
  async settle() {
    this.box.spawn(['scheduler'], { env });
    const isOver = async () => {
      for (const row of await this.store.listAwaitingDecision()) await this.decide('complete', row);
      return (await this.live()).length === 0;
    };
    await eventually('every run to finish', isOver, 100);
  }

  /** The commands that ran, by their own account. The numbers of the tally's lines stand for times. */
  launches() {
    const launches = [];
    for (const [time, line] of this.box.lines('tally').entries()) {
      const [, run, operation, news] = /:(\w+):(\d+):\d+> (\w+)$/.exec(line);
      const key = `${run}.${operation}.`;
      if (news === 'began') launches.push({ key, startedAt: time });
      else
        Object.assign(
          launches.findLast((each) => each.key === key),
          { endedAt: time, result: { error: news === '1' } },
        );
    }
    return launches;
  }
}
