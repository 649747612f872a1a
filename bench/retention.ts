import type { Figure, Options } from './support/figure.ts';
import { median, ms } from './support/measure.ts';
import { copier, storedRun, untilDrained, withScheduler, withStore } from './support/served.ts';

const KEPT = 100;
const BATCH = 1000;

/**
 * A workflow that keeps 100 runs is run 1,000 times for each repeat, after 2,000 to warm up, beside another's waiting
 * run. `--repeats 48` makes it 50,000.
 */
export function retention({ repeats }: Options): Promise<Figure[]> {
  return withStore(async (scratch, store) => {
    scratch.workflow('waits', { steps: [{ id: 'review', action: 'human.task', with: { prompt: 'Well?' } }] });
    scratch.workflow('often', { hist_retention_runs: KEPT, steps: [{ run: 'true' }] });
    scratch.timeCommand('start', '--run-id', 'old', 'waits');
    scratch.timeCommand('enqueue', '--run-id', 'sample', 'often');
    const waiting = await storedRun(store, 'waits', 'old');
    const queueMore = await copier(store, await storedRun(store, 'often', 'sample'));

    return withScheduler(scratch, store, async (usage) => {
      const afterBatches = async (count: number): Promise<{ megabytes: number; list: number }> => {
        for (let batch = 0; batch < count; batch += 1) {
          await queueMore(BATCH);
          await untilDrained(store);
        }
        // Against a bare start of Node, because the machine's speed drifts between the two measurements.
        const times = Array.from(
          { length: 9 },
          () => scratch.timeCommand('history', 'often') / scratch.timeNode('-e', '0'),
        );
        return { megabytes: (await usage()).megabytes, list: median(times) };
      };
      const early = await afterBatches(2);
      const began = performance.now();
      const late = await afterBatches(repeats);
      const each = (performance.now() - began) / (repeats * BATCH);
      if ((await storedRun(store, 'waits', 'old')).seq !== waiting.seq) throw new Error('the waiting run has changed');

      const runs = ((repeats + 2) * BATCH).toLocaleString('en');
      const kept = (await store.listRuns({ name: 'often' })).length;
      const detail = `${late.megabytes.toFixed(0)} MB against ${early.megabytes.toFixed(0)} MB`;
      const flat = { unit: '× after 2,000', atMost: 1.3 };
      return [
        {
          name: `Runs kept of ${runs}`,
          value: kept,
          unit: 'runs',
          atMost: KEPT,
          atLeast: KEPT,
          detail: `${ms(each)} a run`,
        },
        { name: `Scheduler's memory after ${runs} runs`, value: late.megabytes / early.megabytes, ...flat, detail },
        { name: `Time to list the history after ${runs} runs`, value: late.list / early.list, ...flat },
      ];
    });
  });
}
