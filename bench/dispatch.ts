import { statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Store } from '../src/store/store.ts';
import type { Figure, Options } from './support/figure.ts';
import { interleaved, median, ms } from './support/measure.ts';
import type { Scratch } from './support/scratch.ts';
import { copier, eventsOf, storedRun, untilDrained, withScheduler, withStore } from './support/served.ts';

const QUEUED_RUNS = 1000;
/** Long enough for the scheduler to have gone back to its slowest polling. */
const QUIET_MS = 1500;

/** How soon a scheduler acts on a decision or an `enqueue`, and how fast it works off a queue. */
export function dispatch({ repeats }: Options): Promise<Figure[]> {
  return withStore(async (scratch, store) => {
    const mark = { id: 'mark', run: `echo > ${join(scratch.dir, 'mark')}` };
    const ask = { id: 'ask', action: 'human.task', with: { prompt: 'Well?' } };
    scratch.workflow('review', { type: 'chain', steps: [ask, mark] });
    scratch.workflow('job', { steps: [mark] });
    scratch.workflow('one', { steps: [{ run: 'true' }] });
    const floor = median(Array.from({ length: 3 }, () => scratch.floorStep()));
    scratch.timeCommand('enqueue', '--run-id', 'sample', 'one');
    const queueMore = await copier(store, await storedRun(store, 'one', 'sample'));

    return withScheduler(scratch, store, async () => {
      let runs = 0;
      const latency = await interleaved(repeats * 2, {
        decision: (): Promise<number> => {
          const id = `r${runs++}`;
          scratch.timeCommand('start', '--run-id', id, 'review');
          return timeToMark(scratch, store, ['human-task', 'complete', '--step', 'ask'], 'review', id);
        },
        enqueue: (): Promise<number> => timeToMark(scratch, store, ['enqueue'], 'job', `r${runs++}`),
      });

      await queueMore(QUEUED_RUNS);
      const began = performance.now();
      await untilDrained(store);
      const each = (performance.now() - began) / QUEUED_RUNS;
      const succeeded = await store.listRuns({ name: 'one', statuses: ['succeeded'] });
      if (succeeded.length !== QUEUED_RUNS + 1) throw new Error(`only ${succeeded.length} queued runs succeeded`);

      const bar = { unit: 'ms', atMost: Math.max(50, 20 * floor), detail: `the floor's step takes ${ms(floor)}` };
      return [
        { name: "From a decision to the next step's start", value: latency.decision, ...bar },
        { name: "From enqueue to the first step's start", value: latency.enqueue, ...bar },
        {
          name: '1,000 one-step runs through a queue of one, per run',
          value: each / floor,
          unit: '× floor',
          atMost: 4,
          detail: `${ms(each)} against ${ms(floor)}`,
        },
      ];
    });
  });
}

/** From just before the command's commit until the step's shell has written its file. */
async function timeToMark(
  scratch: Scratch,
  store: Store,
  command: string[],
  name: string,
  id: string,
): Promise<number> {
  await sleep(QUIET_MS);
  scratch.timeCommand(...command, '--run-id', id, name);
  await untilDrained(store);
  const queued = (await eventsOf(store, await storedRun(store, name, id))).find(({ type }) => type === 'run.queued');
  const { mtimeMs } = statSync(join(scratch.dir, 'mark'));
  if (!queued || mtimeMs < queued.at - QUIET_MS) throw new Error(`run ${name}:${id} did not reach its step`);
  return mtimeMs - queued.at;
}
