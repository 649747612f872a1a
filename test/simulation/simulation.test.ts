import { beforeAll, describe, expect, test } from 'vitest';
import { PLANTED } from './planted.ts';
import { buildWorker, seeds } from './run-worker.ts';
import { SCENARIOS } from './scenarios.ts';

const patient = { timeout: 300_000 };
let worker: ReturnType<Awaited<ReturnType<typeof buildWorker>>['start']>;

beforeAll(async () => {
  const built = await buildWorker();
  worker = built.start();
  return () => {
    worker.stop();
    built.remove();
  };
});

async function storiesOf(names, options = {}) {
  const { stories } = await worker.run({ names, tellsStory: true, ...options });
  return stories.map((story) => story.replace(/\b\w{22}\b/g, 'ID'));
}

test('the guarantees hold under random faults, and under a crash at every commit', patient, async () => {
  const { failures, totals } = await worker.run({ names: seeds(0, 200), sweeps: ['1', '2'] });
  expect(failures).toEqual([]);
  for (const what of ['faults', 'launches', 'decisions']) expect(totals[what], what).toBeGreaterThan(200);
  expect(totals.agents).toBeGreaterThan(50);
  expect(totals.limits).toBeGreaterThan(10);
});

test('they hold between workers that die, freeze and lose their leases', patient, async () => {
  const { failures, totals } = await worker.run({ names: seeds(0, 100, 'w') });
  expect(failures).toEqual([]);
  for (const what of ['agents', 'parkings', 'lostLeases', 'takeovers']) expect(totals[what], what).toBeGreaterThan(10);
});

test('what lands is what a person approved, and it lands once', patient, async () => {
  const { failures, totals } = await worker.run({ names: [...seeds(0, 50, 'k'), ...seeds(0, 30, 'wk'), 'k394'] });
  expect(failures).toEqual([]);
  for (const what of ['landings', 'conflicts', 'fromRounds', 'handEdits', 'interruptions', 'takeovers'])
    expect(totals[what], what).toBeGreaterThan(5);
});

test("a process that lives on after losing a run gives up the workspace's lock", patient, async () => {
  expect((await worker.run({ names: ['k97', 'wk58', 'wk111'] })).failures).toEqual([]);
});

test('a check whose failure a person accepted is run again if the landing was interrupted', patient, async () => {
  expect((await worker.run({ names: ['k20283'] })).failures).toEqual([]);
});

test.for(Object.keys(SCENARIOS))('%s', patient, async (scenario) => {
  const { failures, totals } = await worker.run({
    scenario,
    names: seeds(0, 60, SCENARIOS[scenario].hasWorkers ? 'w' : ''),
  });
  expect(failures).toEqual([]);
  expect(totals.faults).toBeGreaterThan(30);
});

test('a parent that was given up neither fails nor changes a child', patient, async () => {
  expect((await worker.run({ names: ['w22163', 'w22546', 'w103058', 'w106230'] })).failures).toEqual([]);
});

test('a child that is rejected while its machine is down counts as rejected', patient, async () => {
  const [story] = await storiesOf(['w74352']);
  expect(story).toMatch(/step "s0" failed: child run child:ID rejected/);
});

test('a seed plays out alike, whatever came before it', patient, async () => {
  const [five, six, seven, ...again] = await storiesOf(['5', 'w6', '7', '5', '7', 'w6']);
  expect(again).toEqual([five, seven, six]);
});

test("a seed plays out alike on the store in memory and on the real store's SQL", patient, async () => {
  const names = [...seeds(0, 20), ...seeds(0, 20, 'w')];
  expect(await storiesOf(names)).toEqual(await storiesOf(names, { usesSql: true }));
});

describe('the checks catch', () => {
  let caught: Record<string, string>;
  beforeAll(async () => {
    ({ caught } = await worker.run({ plants: Object.keys(PLANTED) }));
  }, patient.timeout);

  test.for(Object.keys(PLANTED))('%s', (plant) => {
    expect(caught[plant]).toContain(PLANTED[plant].sought);
  });
});
