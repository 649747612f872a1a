import type { Cockpit } from '../src/api/schemas/cockpit.ts';
import type { Figure, Options } from './support/figure.ts';
import { interleaved, ms } from './support/measure.ts';
import { copier, storedRun, withStore } from './support/served.ts';
import { timed, withServer } from './support/server.ts';

const WAITING = 20;
const BATCH = 500;

/** The time of `GET /cockpit` from two servers at once, whose stores differ only in the length of their history. */
export function cockpit({ repeats }: Options): Promise<Figure[]> {
  return withHistory(1000, (few) =>
    withHistory(100_000, async (many) => {
      await interleaved(50, { few, many });
      const times = await interleaved(repeats * 30, { few, many });
      const detail = `${ms(times.many)} against ${ms(times.few)}`;
      const name = "Cockpit's query with 100,000 runs";
      return [{ name, value: times.many / times.few, unit: '× with 1,000', atMost: 2, detail }];
    }),
  );
}

function withHistory<T>(runs: number, use: (measure: () => Promise<number>) => Promise<T>): Promise<T> {
  return withStore(async (scratch, store) => {
    scratch.workflow('waits', { steps: [{ id: 'review', action: 'human.task', with: { prompt: 'Well?' } }] });
    scratch.workflow('one', { steps: [{ run: 'true' }] });
    for (const name of ['waits', 'one']) scratch.timeCommand('start', '--run-id', 'sample', name);
    await (await copier(store, await storedRun(store, 'waits', 'sample')))(WAITING - 1);
    const finished = await storedRun(store, 'one', 'sample');
    const addFinished = await copier(store, finished);
    for (let left = runs - WAITING - 1; left > 0; left -= BATCH) await addFinished(Math.min(left, BATCH));

    return withServer(scratch, async (server) => {
      const { review, done } = await server.json<Cockpit>('/cockpit');
      if (review.length !== WAITING || !done.hasMore) throw new Error('the columns are not as they were filled');
      return use(() => timed(() => server.json('/cockpit')));
    });
  });
}
