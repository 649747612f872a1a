import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { buildWorker } from './run-worker.ts';

const patient = { timeout: 300_000 };
let worker: Awaited<ReturnType<typeof buildWorker>>;

beforeAll(async () => {
  worker = await buildWorker();
});
afterAll(() => worker.remove());

test('the guarantees hold under random faults, and under a crash at every commit', patient, async () => {
  const { failures, totals } = await worker.run({ seeds: [0, 200], sweeps: [0, 1] });
  expect(failures).toEqual([]);
  for (const what of ['faults', 'launches', 'decisions']) expect(totals[what], what).toBeGreaterThan(200);
});

test('a seed plays out alike, whatever came before it', patient, async () => {
  const { stories } = await worker.run({ names: ['5', '6', '7', '5', '7', '6'], tellsStories: true });
  const [five, six, seven, ...again] = stories.map((story) => story.replace(/\b\w{22}\b/g, 'ID'));
  expect(again).toEqual([five, seven, six]);
});

test.for([
  ['an attempt ran twice', /steps\/work\.ts$/, 'if (launcher)', 'if (false)'],
  [
    'an acknowledged decision is lost',
    /journal\/journal\.ts$/,
    '!(await this.isStored(first))',
    "!first.events[0].includes('task.')",
  ],
])('with the engine broken on purpose, the checks find that %s', patient, async ([problem, filter, right, wrong]) => {
  const load = ({ path }) => {
    const source = readFileSync(path, 'utf8');
    expect(source, 'the code to break has changed').toContain(right);
    return { loader: 'ts', contents: source.replace(right, wrong) };
  };
  const broken = await buildWorker([{ name: 'break', setup: (build) => build.onLoad({ filter }, load) }]);
  const { failures } = await broken.run({ seeds: [0, 60] }).finally(broken.remove);
  expect(failures.flatMap((failure) => failure.problems).join('\n')).toContain(problem);
});
