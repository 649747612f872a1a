import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test as plainTest, vi } from 'vitest';
import { Journal } from '../runtime/journal/journal.ts';
import { closeEngine, openEngine } from '../services/engine/open-engine.ts';
import { loadSettings } from '../settings/load-settings.ts';
import { timeText } from '../values/time.ts';
import { Timetable } from './timetable.ts';

/** A real store and workflows directory under a simulated clock. No step runs: the test says how each run goes. */
class Home {
  dir = mkdtempSync(join(tmpdir(), 'reprise-scheduler-'));
  said = [];
  schedulers = [];

  workflow(name, root) {
    mkdirSync(join(this.dir, 'dags'), { recursive: true });
    const text = typeof root === 'string' ? root : JSON.stringify({ steps: [{ run: 'true' }], ...root });
    writeFileSync(join(this.dir, 'dags', `${name}.yaml`), text);
  }

  /** Each has a connection of its own. */
  async addScheduler(zone = 'UTC') {
    const variables = new Map(Object.entries({ HOME: this.dir, REPRISE_TZ: zone, PATH: '/usr/bin:/bin' }));
    const host = { settings: loadSettings({ home: this.dir }, variables), variables, cwd: this.dir };
    const engine = await openEngine(host, {}, { log: ({ message }) => this.said.push(message) });
    this.schedulers.push({ engine, timetable: new Timetable(engine, new AbortController().signal) });
    this.engine = engine;
  }

  async look(time) {
    vi.setSystemTime(time);
    for (const { timetable } of this.schedulers) await timetable.serve();
  }

  async runs(name) {
    return (await this.engine.store.listRuns({ name })).toReversed();
  }

  async slots(name) {
    const records = (await this.engine.store.schedules.slots(name)).toReversed();
    return records.map(({ at, outcome, reason }) => `${timeText(at).slice(5, 16)} ${reason ?? outcome}`);
  }

  async append(row, ...facts) {
    const journal = await Journal.open(this.engine, await this.engine.store.run(row.key));
    for (const fact of facts) journal.stage(fact);
    await journal.commit();
    return journal.state;
  }

  async close() {
    for (const { engine, timetable } of this.schedulers) {
      timetable.close();
      await closeEngine(engine);
    }
    rmSync(this.dir, { recursive: true, force: true });
  }
}

export const claimed = { type: 'run.claimed', attemptId: 'a', keeper: 'k' };
export const ended = (status) => ({ type: 'run.ended', status });

export const test = plainTest.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's dependencies from this pattern.
  home: async ({}, use) => {
    vi.useFakeTimers({ toFake: ['Date'] });
    const home = new Home();
    await use(home);
    await home.close();
    vi.useRealTimers();
  },
});
