import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Figure, Options } from './support/figure.ts';
import { interleaved, ms } from './support/measure.ts';
import { withPostgres } from './support/postgres.ts';
import { COMMAND, inScratch, type Scratch } from './support/scratch.ts';
import { copier, storedRun, until, withStore } from './support/served.ts';
import { timeSteps } from './support/shapes.ts';

const STEPS = 2000;

/** How long `status` takes to show a run of 2,000 steps. */
export async function status(options: Options): Promise<Figure[]> {
  return [await amongMany(options), ...(await whileRunning(options)), await onPostgres(options)];
}

function ratio(name: string, ours: number, theirs: number, atMost: number): Figure {
  return { name, value: ours / theirs, unit: '× node -e 0', atMost, detail: `${ms(ours)} against ${ms(theirs)}` };
}

function amongMany({ repeats }: Options): Promise<Figure> {
  return withStore(async (scratch, store) => {
    scratch.workflow('one', { steps: [{ run: 'true' }] });
    scratch.timeCommand('start', '--run-id', 'sample', 'one');
    timeSteps(scratch, 'chain', STEPS)();
    const addRuns = await copier(store, await storedRun(store, 'one', 'sample'));
    for (let stored = 0; stored < 100_000; stored += 500) await addRuns(500);
    const times = await interleaved(repeats * 2, {
      status: (): number => scratch.timeCommand('status', `chain-${STEPS}`),
      node: (): number => scratch.timeNode('-e', '0'),
    });
    return ratio('A finished run, among 100,000', times.status, times.node, 5);
  });
}

function whileRunning({ repeats }: Options): Promise<Figure[]> {
  return inScratch(async (scratch) => {
    // Each of the last steps lasts until its file is removed.
    const fileOf = (index: number): string => join(scratch.dir, `held-${index}`);
    const held = Array.from({ length: repeats * 2 + 1 }, (_, index) => ({
      run: `touch ${fileOf(index)}; while test -e ${fileOf(index)}; do sleep 0.2; done`,
    }));
    const steps = Array.from({ length: STEPS - held.length }, (_, index) => ({ id: `s${index}`, run: 'true' }));
    scratch.workflow('long', { type: 'chain', steps: [...steps, ...held] });
    let current = 0;
    const engine = spawn(process.execPath, [COMMAND, 'start', 'long'], { env: scratch.env, stdio: 'ignore' });
    const exited = once(engine, 'exit');
    try {
      await until('a held step', async () => existsSync(fileOf(current)));
      const times = await interleaved(repeats * 2, {
        changed: async (): Promise<number> => {
          rmSync(fileOf(current++));
          await until('the next step', async () => existsSync(fileOf(current)));
          await sleep(1000);
          return scratch.timeCommand('status', 'long');
        },
        first: (): number => {
          removeCachedViews(scratch);
          return scratch.timeCommand('status', 'long');
        },
        again: (): number => scratch.timeCommand('status', 'long'),
        node: (): number => scratch.timeNode('-e', '0'),
      });
      return [
        ratio('A running run, unchanged since the last look', times.again, times.node, 4),
        ratio('A running run, a second after a change', times.changed, times.node, 4),
        ratio('A running run, with no cached view', times.first, times.node, 15),
      ];
    } finally {
      engine.kill();
      await exited;
    }
  });
}

function removeCachedViews({ dir }: Scratch): void {
  const runs = join(dir, 'home/reprise/data/runs');
  for (const key of readdirSync(runs)) rmSync(join(runs, key, 'brief-view.json'), { force: true });
}

function onPostgres({ repeats }: Options): Promise<Figure> {
  return withPostgres((url) =>
    inScratch(async (scratch) => {
      scratch.env.REPRISE_DATABASE_URL = url;
      timeSteps(scratch, 'chain', STEPS)();
      const times = await interleaved(repeats * 2, {
        status: (): number => scratch.timeCommand('status', `chain-${STEPS}`),
        node: (): number => scratch.timeNode('-e', '0'),
      });
      return ratio('A finished run on PostgreSQL', times.status, times.node, 4);
    }),
  );
}
