import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type Contestant, contest, type Times } from './support/contest.ts';
import type { Figure, Options } from './support/figure.ts';
import { ms } from './support/measure.ts';
import { withPostgres } from './support/postgres.ts';
import { inScratch } from './support/scratch.ts';
import { timeSteps } from './support/shapes.ts';

const PEERS = join(import.meta.dirname, 'peers');

const measures: readonly { key: keyof Times; name: string; atLeast: number }[] = [
  { key: 'oneStep', name: 'One-step run', atLeast: 2 },
  { key: 'chain', name: 'Chain of 200, per step', atLeast: 1.5 },
  { key: 'fan-out', name: 'Fan-out of 200, per step', atLeast: 1.5 },
];

/** Reprise against LangGraph.js on SQLite and DBOS on PostgreSQL, all with synced commits. */
export function peers({ repeats }: Options): Promise<Figure[]> {
  if (!existsSync(join(PEERS, 'node_modules'))) execFileSync('npm', ['ci'], { cwd: PEERS, stdio: 'inherit' });
  return withPostgres((url) =>
    inScratch(async (scratch) => {
      const peer =
        (script: string, store: string): Contestant =>
        (shape, count) =>
        (): number =>
          scratch.timeNode(join(PEERS, script), store, join(scratch.dir, script), shape, String(count));
      const { reprise, ...others } = await contest(repeats, {
        reprise: (shape, count): (() => number) => timeSteps(scratch, shape, count),
        'LangGraph.js': peer('langgraph.js', join(scratch.dir, 'langgraph.db')),
        DBOS: peer('dbos.js', url),
      });
      return Object.entries(others).flatMap(([other, times]) =>
        measures.map(({ key, name, atLeast }) => ({
          name: `${name}, against ${other}`,
          value: times[key] / reprise[key],
          unit: '× faster',
          atLeast,
          detail: `${ms(reprise[key])} against ${ms(times[key])}`,
        })),
      );
    }),
  );
}
