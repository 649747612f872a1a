import type { RunPage } from '../src/api/schemas/runs.ts';
import { newId } from '../src/runtime/host/ids.ts';
import { openPostgresStore } from '../src/store/postgres/open.ts';
import type { RunChange, Store } from '../src/store/store.ts';
import type { Figure, Options } from './support/figure.ts';
import { interleaved, ms } from './support/measure.ts';
import { withPostgres } from './support/postgres.ts';
import { inScratch, type Scratch } from './support/scratch.ts';
import { withStore } from './support/served.ts';
import { type Served, timed, withServer } from './support/server.ts';

const PAGE = 50;
const BATCH = 1000;
const MINUTE = 60_000;

/** Each query, and how many runs its first page has in a history of any length. */
const SEARCHES: Record<string, [query: string, found: number]> = {
  'no term': ['fromDate=0', PAGE],
  'a rare term': ['q=needle', 1],
  'an absent term': ['q=nowhere', 0],
  'a common term': ['q=depl', PAGE],
  'a common term, long ago': ['q=retired', PAGE],
  'two common terms': ['q=deploy+team=red', PAGE],
  'common term, rare status': ['q=deploy&status=2,3,8', 1],
};

/** The time of `GET /dag-runs?q=` from two servers at once, whose stores differ only in the length of their history. */
export async function search({ repeats }: Options): Promise<Figure[]> {
  const onSqlite = <T>(runs: number, use: (server: Served) => Promise<T>): Promise<T> =>
    withStore((scratch, store) => serve(scratch, store, runs, use));
  const figures = await onSqlite(1000, (few) => onSqlite(100_000, (many) => compare('SQLite', few, many, repeats)));

  return withPostgres(async (_, postgres) => {
    const onPostgres = <T>(runs: number, use: (server: Served) => Promise<T>): Promise<T> =>
      inScratch(async (scratch) => {
        const url = await postgres.newDatabase();
        scratch.env.REPRISE_DATABASE_URL = url;
        const { dir } = scratch;
        const store = await openPostgresStore(url, 'bench', { data: dir, logs: dir, artifacts: dir });
        // A history that grew over months would have been analysed by the server itself.
        const analysed = (server: Served): Promise<T> => postgres.query('analyze', url).then(() => use(server));
        return serve(scratch, store, runs, analysed).finally(() => store.close());
      });
    const more = await onPostgres(1000, (few) =>
      onPostgres(100_000, (many) => compare('PostgreSQL', few, many, repeats)),
    );
    return [...figures, ...more];
  });
}

async function compare(database: string, few: Served, many: Served, repeats: number): Promise<Figure[]> {
  const figures: Figure[] = [];
  for (const [what, [query, found]] of Object.entries(SEARCHES)) {
    const timing = (server: Served) => (): Promise<number> =>
      timed(async () => {
        const { dagRuns } = await server.json<RunPage>(`/dag-runs?${query}&limit=${PAGE}`);
        if (dagRuns.length !== found) throw new Error(`${query} found ${dagRuns.length} runs, not ${found}`);
      });
    const both = { few: timing(few), many: timing(many) };
    await interleaved(20, both);
    const times = await interleaved(repeats * 10, both);
    figures.push({
      name: `${database}, 100,000 runs: ${what}`,
      value: times.many / times.few,
      unit: '× with 1,000',
      atMost: 2,
      detail: `${ms(times.many)} against ${ms(times.few)}`,
    });
  }
  return figures;
}

async function serve<T>(scratch: Scratch, store: Store, runs: number, use: (server: Served) => Promise<T>): Promise<T> {
  for (let first = 0; first < runs; first += BATCH) {
    await store.commit(Array.from({ length: BATCH }, (_, index) => runNumber(first + index, runs)));
  }
  return withServer(scratch, use);
}

/** A search reads no journal, so these have none. The oldest fifth belong to a workflow that has since been retired. */
function runNumber(number: number, runs: number): RunChange {
  const key = newId();
  const createdAt = Date.now() - (runs - number) * MINUTE;
  const name = number < runs / 5 ? 'retired' : number % 4 === 0 ? 'nightly-build' : 'deploy-service';
  const labels = [`team=${number % 3 === 0 ? 'red' : 'blue'}`];
  const isOdd = number === runs / 5 + 1;
  const params = `ISSUE=${number}${isOdd ? ' NOTE=needle' : ''}`;
  const workflow = { name, project: '.', definition: 'bench', queue: name, queueKey: name };
  const identity = { ...workflow, key, rootKey: key, id: newId(), labels, createdAt };
  return {
    key,
    expectedSeq: 0,
    events: [],
    summary: { status: isOdd ? 'failed' : 'succeeded', trigger: 'manual', params, endedAt: createdAt, openTasks: [] },
    create: { identity, definitionText: '' },
  };
}
