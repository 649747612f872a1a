import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { openPostgresStore } from '../src/store/postgres/open.ts';
import type { RunRow, Store } from '../src/store/store.ts';
import type { Postgres } from '../test/support/postgres.ts';
import type { Figure, Options } from './support/figure.ts';
import { interleaved } from './support/measure.ts';
import { withPostgres } from './support/postgres.ts';
import { COMMAND, inScratch, type Scratch } from './support/scratch.ts';

const SLOTS = 2;
const RUNS_PER_SLOT = 4;
const SLEEP_SEC = 1;
const MOST_REPEATS = 3;
/** Enough runs that starting the workers, and their heartbeats, are a small part of the database's work. */
const FLOOD = { runs: 200, slots: 4 };
const PATIENCE_MS = 120_000;

interface Work {
  readonly transactions: number;
  readonly rows: number;
  readonly walBytes: number;
  readonly cpuMs: number;
}

/** How runs per second grow with workers, and what each run costs the database. */
export function workers({ repeats }: Options): Promise<Figure[]> {
  return withPostgres(async (_url, postgres) => {
    const napping = (count: number) => (): Promise<number> => inCluster(postgres, (cluster) => naps(cluster, count));
    const rates = await interleaved(Math.min(repeats, MOST_REPEATS), {
      one: napping(1),
      two: napping(2),
      four: napping(4),
    });
    const gain = (count: number, rate: number): Figure => ({
      name: `${count} workers`,
      value: rate / rates.one,
      unit: '× one worker',
      detail: `${rate.toFixed(2)} runs/s`,
    });
    const one = await inCluster(postgres, (cluster) => flood(cluster, 1));
    const four = await inCluster(postgres, (cluster) => flood(cluster, 4));
    const cost = (name: string, field: keyof typeof one, unit: string, scale = 1): Figure => ({
      name,
      value: four[field] / scale,
      unit,
      detail: `${(one[field] / scale).toFixed(1)} with 1 worker`,
    });
    return [
      { name: `1 worker, ${SLOTS} runs at once of a ${SLEEP_SEC} s sleep`, value: rates.one, unit: 'runs/s' },
      gain(2, rates.two),
      { ...gain(4, rates.four), atLeast: 3.5 },
      cost(`4 workers, ${FLOOD.runs} runs of one echo`, 'rate', 'runs/s'),
      cost('Transactions per run, reads too', 'transactions', ''),
      cost('Rows written per run', 'rows', ''),
      cost('Write-ahead log per run', 'walBytes', 'KiB', 1024),
      cost("The database's CPU time per run", 'cpuMs', 'ms'),
      { name: "Queueing a run, which takes the writers' turn", value: (one.queueMs + four.queueMs) / 2, unit: 'ms' },
    ];
  });
}

/** Runs per second, from when the first is queued for warm workers until the last has ended. */
async function naps(cluster: Cluster, count: number): Promise<number> {
  const runs = count * SLOTS * RUNS_PER_SLOT;
  await cluster.start(count, SLOTS);
  // A worker loads code and opens connections for its first runs, which several cannot do at once on a small machine.
  cluster.enqueue(count * SLOTS, 'sleep 0.3');
  await cluster.finish(count * SLOTS);
  cluster.enqueue(runs, `sleep ${SLEEP_SEC}`);
  const rows = await cluster.finish(runs);
  return (1000 * runs) / span(rows, 'createdAt', 'endedAt');
}

/** What a run costs the database, from being queued to having ended, while workers take runs as fast as they can. */
async function flood(cluster: Cluster, count: number): Promise<Work & { rate: number; queueMs: number }> {
  const { runs, slots } = FLOOD;
  // The first worker creates tables, which is no run's work.
  await cluster.start(1, slots);
  const before = await cluster.stopAndCount();
  cluster.enqueue(runs, 'echo done');
  await cluster.start(count, slots);
  const rows = await cluster.finish(runs);
  const after = await cluster.stopAndCount();
  const each = (field: keyof Work): number => (after[field] - before[field]) / runs;
  return {
    rate: (1000 * runs) / span(rows, 'startedAt', 'endedAt'),
    queueMs: span(rows, 'createdAt', 'createdAt') / (runs - 1),
    transactions: each('transactions'),
    rows: each('rows'),
    walBytes: each('walBytes'),
    cpuMs: each('cpuMs'),
  };
}

type Moment = 'createdAt' | 'startedAt' | 'endedAt';

function span(rows: readonly RunRow[], first: Moment, last: Moment): number {
  return Math.max(...rows.map((row) => Number(row[last]))) - Math.min(...rows.map((row) => Number(row[first])));
}

function inCluster<T>(postgres: Postgres, use: (cluster: Cluster) => Promise<T>): Promise<T> {
  return inScratch(async (scratch) => {
    const url = await postgres.newDatabase();
    const { dir, env } = scratch;
    env.REPRISE_DATABASE_URL = url;
    const store = await openPostgresStore(url, 'bench', { logs: dir, data: dir, artifacts: dir });
    const cluster = new Cluster(postgres, url, store, scratch);
    try {
      return await use(cluster);
    } finally {
      await cluster.stop();
      await store.close();
    }
  });
}

/** Workers on a new database, each a process with its own home. */
class Cluster {
  private children: ChildProcess[] = [];
  private readonly finished = new Set<string>();

  constructor(
    private readonly postgres: Postgres,
    private readonly url: string,
    private readonly store: Store,
    private readonly scratch: Scratch,
  ) {}

  async start(count: number, slots: number): Promise<void> {
    const { env, dir } = this.scratch;
    const config = join(dir, 'config.yaml');
    writeFileSync(config, 'queues: {config: [{name: job, max_concurrency: 1000}]}');
    const flags = ['--config', config, '-l', 'pool=bench', '-m', String(slots), '--worker.health-port', '0'];
    this.children = Array.from({ length: count }, (_, index) => {
      const options = { env: { ...env, REPRISE_HOME: join(dir, `worker${index}`) }, stdio: 'ignore' } as const;
      return spawn(process.execPath, [COMMAND, 'worker', ...flags], options);
    });
    const { leases } = this.store.processes;
    await this.until(async () => (await leases?.list())?.filter(({ details }) => details.worker).length === count);
  }

  enqueue(runs: number, run: string): void {
    const parallel = Array.from({ length: runs }, (_, n) => `N=${n}`);
    this.scratch.workflow('job', { worker_selector: { pool: 'bench' }, steps: [{ run }] });
    this.scratch.workflow('fill', { steps: [{ action: 'dag.enqueue', with: { dag: 'job' }, parallel }] });
    this.scratch.timeCommand('start', 'fill');
  }

  async finish(runs: number): Promise<RunRow[]> {
    await this.until(async () => (await this.store.dispatches.groups()).length === 0);
    const all = await this.store.listRuns({ name: 'job', statuses: ['succeeded'] });
    const rows = all.filter(({ key }) => !this.finished.has(key));
    for (const { key } of rows) this.finished.add(key);
    if (rows.length !== runs) throw new Error(`only ${rows.length} of ${runs} runs succeeded`);
    return rows;
  }

  async stop(): Promise<void> {
    await Promise.all(this.children.splice(0).map((child) => child.kill() && once(child, 'exit')));
  }

  async stopAndCount(): Promise<Work> {
    await this.stop();
    // A connection reports the last of its counts as it closes.
    await sleep(500);
    const [work] = await this.postgres.query(`select (xact_commit + xact_rollback)::float8 as transactions,
      (tup_inserted + tup_updated + tup_deleted)::float8 as rows, (pg_current_wal_lsn() - '0/0')::float8 as "walBytes"
      from pg_stat_database where datname = '${new URL(this.url).pathname.slice(1)}'`);
    return { ...work, cpuMs: process.platform === 'linux' ? cpuMsOf(String(this.postgres.server?.pid)) : Number.NaN };
  }

  private async until(condition: () => Promise<boolean>): Promise<void> {
    const deadline = Date.now() + PATIENCE_MS;
    while (!(await condition())) {
      if (this.children.some(({ exitCode }) => exitCode !== null)) throw new Error('a worker has exited');
      if (Date.now() > deadline) throw new Error('the workers have got stuck');
      await sleep(200);
    }
  }
}

/** Of a process and all its children, living or not. `/proc` counts in hundredths of a second. */
function cpuMsOf(pid: string): number {
  const read = (name: string): string => readFileSync(`/proc/${pid}/${name}`, 'utf8');
  const ticks = (read('stat').split(') ')[1] ?? '').split(' ').slice(11, 15);
  const children = read(`task/${pid}/children`).split(' ').filter(Boolean);
  return [...ticks.map((each) => 10 * Number(each)), ...children.map(cpuMsOf)].reduce((sum, each) => sum + each);
}
