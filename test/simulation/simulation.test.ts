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

test('the checks catch an engine that is broken on purpose', patient, async () => {
  const breaks = [
    [/steps\/work\.ts$/, 'if (launcher) return adopt(launcher);', ''],
    [/journal\/journal\.ts$/, '!(await this.isStored(first))', "!first.events[0].includes('task.')"],
  ];
  const setup = (build) => {
    for (const [filter, right, wrong] of breaks) {
      build.onLoad({ filter }, ({ path }) => ({
        loader: 'ts',
        contents: readFileSync(path, 'utf8').replace(right, wrong),
      }));
    }
  };
  const broken = await buildWorker([{ name: 'break', setup }]);
  const { failures } = await broken.run({ seeds: [0, 60] }).finally(broken.remove);
  const problems = failures.flatMap((failure) => failure.problems).join('\n');
  expect(problems).toContain('an attempt ran twice');
  expect(problems).toContain('an acknowledged decision is lost');
});
