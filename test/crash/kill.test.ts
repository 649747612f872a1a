import { expect } from 'vitest';
import { Random } from '../simulation/random.ts';
import { brokenGuarantees } from '../support/guarantees.ts';
import { test } from '../support/sandbox.ts';
import { Killing } from './killing.ts';

const KILLS = Number(process.env.KILLS ?? 8);
const LANES = 4;
const ENGINES = ['start', 'scheduler', 'server'];

test('SIGKILL at random moments breaks no guarantee', { timeout: 240_000 + KILLS * 10_000 }, async ({ box }) => {
  const random = new Random(process.env.SEED ?? 1);
  const killing = await Killing.open(box, random);
  const { store, kills, asked, acknowledged } = killing;
  const spared = () => ENGINES.filter((engine) => !kills.some(({ kind }) => kind === engine));
  await Promise.all(
    Array.from({ length: LANES }, async () => {
      while (kills.length < KILLS || spared().length > 0) {
        await killing.killEngine(random.pick([...ENGINES, 'start', 'retry']));
        if (random.chance(0.4)) await killing.decideOne();
      }
    }),
  );
  await killing.settle();

  const rows = await store.listRuns({});
  for (const { key: parentKey } of rows) rows.push(...(await store.listRuns({ parentKey })));
  const launches = killing.launches();
  const facts = { launches, asked, acknowledged, idOf: (event) => event.input?.note };
  const keys = rows.map((row) => row.key);
  const problems = await brokenGuarantees(store, keys, facts);
  await store.close();
  if (process.env.KILLS) {
    const counts = [...new Set(kills.map(({ kind }) => kind))].map((kind) => {
      const own = kills.filter((kill) => kill.kind === kind);
      return `${kind} ${own.length} (${own.filter(({ wasDriving }) => wasDriving).length} driving a run)`;
    });
    console.log(`${kills.length} kills: ${counts.join(', ')}`);
    console.log(`${rows.length} runs, ${launches.length} commands, ${acknowledged.length} decisions`);
  }
  expect(problems).toEqual([]);
  expect(rows.map((row) => row.id)).toEqual(expect.arrayContaining(killing.acknowledgedRuns));
  expect(rows.filter((row) => !row.parentKey && row.status === 'failed').map((row) => row.error)).toEqual([]);
  expect(launches.length).toBeGreaterThan(KILLS);
});
