import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { openPostgresStore } from '../src/store/postgres/open.ts';
import type { Store } from '../src/store/store.ts';
import { Postgres } from '../test/support/postgres.ts';
import type { Figure, Options } from './support/figure.ts';
import { interleaved, median } from './support/measure.ts';
import { COMMAND, inScratch, type Scratch } from './support/scratch.ts';

const SLOTS = 2;
const RUNS_PER_SLOT = 6;
const SLEEP_SEC = 2;
const MOST_REPEATS = 3;

interface Work {
  readonly transactions: number;
  readonly rows: number;
  readonly walBytes: number;
  readonly activeMs: number;
}

/** How runs per second grow with workers, and what each run costs the database. */
export async function workers({ repeats }: Options): Promise<Figure[]> {
  const postgres = await Postgres.create({ syncs: true });
  try {
    const costs: Work[] = [];
    const withWorkers = (count: number) => (): Promise<number> =>
      inScratch(async (scratch) => {
        const { rate, cost } = await measure(postgres, scratch, count);
        if (count === 4) costs.push(cost);
        return rate;
      });
    const rates = await interleaved(Math.min(repeats, MOST_REPEATS), {
      one: withWorkers(1),
      two: withWorkers(2),
      four: withWorkers(4),
    });
    const gain = (count: number, rate: number): Figure => ({
      name: `${count} workers`,
      value: rate / rates.one,
      unit: '× one worker',
      detail: `${rate.toFixed(2)} runs/s`,
    });
    const cost = (field: keyof Work): number => median(costs.map((each) => each[field]));
    return [
      { name: `1 worker, ${SLOTS} runs at once of a ${SLEEP_SEC} s sleep`, value: rates.one, unit: 'runs/s' },
      gain(2, rates.two),
      { ...gain(4, rates.four), atLeast: 3.5 },
      { name: 'Transactions per run, with 4 workers', value: cost('transactions'), unit: '' },
      { name: 'Rows written per run', value: cost('rows'), unit: '' },
      { name: 'Write-ahead log per run', value: cost('walBytes') / 1024, unit: 'KiB' },
      { name: "The database's time in statements, per run", value: cost('activeMs'), unit: 'ms' },
    ];
  } finally {
    await postgres.remove();
  }
}

async function measure(postgres: Postgres, scratch: Scratch, count: number): Promise<{ rate: number; cost: Work }> {
  const url = await postgres.newDatabase();
  const runs = count * SLOTS * RUNS_PER_SLOT;
  scratch.env.REPRISE_DATABASE_URL = url;
  const enqueue = {
    action: 'dag.enqueue',
    with: { dag: 'nap' },
    parallel: Array.from({ length: runs }, (_, n) => `N=${n}`),
  };
  // The clock starts when every worker is up and full.
  const gate = join(scratch.dir, 'gate');
  const run = `until test -e ${gate}; do sleep 0.05; done; sleep ${SLEEP_SEC}`;
  scratch.workflow('nap', { worker_selector: { pool: 'bench' }, steps: [{ run }] });
  scratch.workflow('fill', { steps: [enqueue] });
  const config = join(scratch.dir, 'config.yaml');
  writeFileSync(config, 'queues: {config: [{name: nap, max_concurrency: 1000}]}');

  const start = (length: number): ChildProcess[] =>
    Array.from({ length }, (_, index) => startWorker(scratch, `worker${index}`, config));
  const store = await openPostgresStore(url, 'bench', { logs: scratch.dir, data: scratch.dir, artifacts: scratch.dir });
  // The first worker creates tables, which is no run's work.
  let children = start(1);
  let seconds: number;
  let before: Work;
  try {
    await until(children, async () => (await workersUp(store)) === 1);
    await stop(children);
    before = await workSoFar(postgres, url);
    scratch.timeCommand('start', 'fill');
    children = start(count);
    await until(children, async () => (await store.listRuns({ statuses: ['running'] })).length === count * SLOTS);
    const began = Date.now();
    writeFileSync(gate, '');
    await until(children, async () => (await store.dispatches.lines()).length === 0);
    const rows = await store.listRuns({ name: 'nap', statuses: ['succeeded'] });
    if (rows.length !== runs) throw new Error(`only ${rows.length} of ${runs} runs succeeded`);
    seconds = (Math.max(...rows.map(({ endedAt = 0 }) => endedAt)) - began) / 1000;
  } finally {
    writeFileSync(gate, '');
    await store.close();
    await stop(children);
  }
  const after = await workSoFar(postgres, url);
  const each = (field: keyof Work): number => (after[field] - before[field]) / runs;
  const cost = {
    transactions: each('transactions'),
    rows: each('rows'),
    walBytes: each('walBytes'),
    activeMs: each('activeMs'),
  };
  return { rate: runs / seconds, cost };
}

function startWorker({ env, dir }: Scratch, name: string, config: string): ChildProcess {
  const flags = ['--config', config, '-l', 'pool=bench', '-m', String(SLOTS), '--worker.health-port', '0'];
  const options = { env: { ...env, REPRISE_HOME: join(dir, name) }, stdio: 'ignore' } as const;
  return spawn(process.execPath, [COMMAND, 'worker', ...flags], options);
}

async function stop(children: readonly ChildProcess[]): Promise<void> {
  await Promise.all(children.map((child) => child.kill() && once(child, 'exit')));
  // A connection reports the last of its counts as it closes.
  await sleep(500);
}

async function workersUp({ processes }: Store): Promise<number> {
  return ((await processes.leases?.list()) ?? []).filter(({ details }) => details.worker).length;
}

async function until(children: readonly ChildProcess[], condition: () => Promise<boolean>): Promise<void> {
  while (!(await condition())) {
    if (children.some(({ exitCode }) => exitCode !== null)) throw new Error('a worker has exited');
    await sleep(1000);
  }
}

async function workSoFar(postgres: Postgres, url: string): Promise<Work> {
  const [work] = await postgres.query(`select (xact_commit + xact_rollback)::float8 as transactions,
    (tup_inserted + tup_updated + tup_deleted)::float8 as rows, active_time as "activeMs",
    (pg_current_wal_lsn() - '0/0')::float8 as "walBytes"
    from pg_stat_database where datname = '${new URL(url).pathname.slice(1)}'`);
  return work as Work;
}
