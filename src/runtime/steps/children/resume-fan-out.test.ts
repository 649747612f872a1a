import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { closeEngine, openEngine } from '../../../services/engine/open-engine.ts';
import { decide } from '../../../services/runs/decide.ts';
import { carryOn } from '../../../services/runs/resume.ts';
import { loadSettings } from '../../../settings/load-settings.ts';
import { digest } from '../../../values/digest.ts';
import { newRun } from '../../create/new-run.ts';
import { Definition } from '../../definition/definition.ts';
import { takeRun } from '../../execution/take-run.ts';

vi.mock('../../../values/digest.ts', { spy: true });

const actor = { name: 'Test', id: 'test' };

/** What it takes to approve one of so many waiting children, until the parent waits again. */
async function workOfOneDecision(count) {
  const home = mkdtempSync(join(tmpdir(), 'reprise-fan-out-'));
  const variables = new Map(Object.entries({ HOME: home, PATH: '/usr/bin:/bin' }));
  const host = { settings: loadSettings({ home }, variables), variables, cwd: home };
  const launcher = {
    keeperId: () => 'none',
    privatePath: (name) => join(home, name),
    openRun: () => ({ unfinished: async () => [], forget() {} }),
    close() {},
  };
  const engine = await openEngine(host, { entry: 'reprise' }, {}, { launcher, startCarryOn: async () => {} });
  onTestFinished(() => closeEngine(engine).then(() => rmSync(home, { recursive: true })));
  const { store } = engine;
  const items = Array.from({ length: count }, (_, index) => `item${index}`);
  const text = `steps: [{action: dag.run, with: {dag: gated}, parallel: [${items}]}]
---
name: gated
steps: [{id: gate, action: noop, approval: {}}]`;
  const loaded = new Definition({ entry: '/flow.yaml', files: { '/flow.yaml': text }, children: {} }).locate();
  const journal = await newRun(engine, { loaded, id: 'r', params: { values: [] }, trigger: 'manual', actor });
  await (await takeRun(engine, journal)).rested;
  const [child] = await store.listRuns({ parentKey: journal.key });

  const spies = ['events', 'run', 'findDescendant', 'commit'].map((name) => vi.spyOn(store, name));
  digest.mockClear();
  const run = { name: 'flow', id: 'r', childId: child.id };
  await decide(engine, {
    run,
    on: 'approval',
    step: 'gate',
    verb: 'complete',
    answer: { json: {} },
    expected: {},
    actor,
  });
  await carryOn(engine, journal.key);
  const work = {
    hashes: digest.mock.calls.length,
    queries: spies.map((spy) => spy.mock.calls.length),
    parentFolds: store.events.mock.calls.filter(([key, after]) => key === journal.key && after === 0).length,
  };
  expect((await store.run(child.key)).status).toBe('succeeded');
  expect((await store.run(journal.key)).status).toBe('waiting');
  return work;
}

test('a decision takes as many hashes and queries among thirty waiting children as among three', async () => {
  const few = await workOfOneDecision(3);
  expect(few.parentFolds).toBe(2);
  expect(await workOfOneDecision(30)).toEqual(few);
});
