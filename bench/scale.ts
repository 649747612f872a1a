import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import type { Figure, Options } from './support/figure.ts';
import { interleaved, ms } from './support/measure.ts';
import { inScratch } from './support/scratch.ts';
import { copier, eventsOf, storedRun, until, untilDrained, withScheduler, withStore } from './support/served.ts';
import { perStep, timeSteps } from './support/shapes.ts';

/** Whether the cost of a step, of a decision and of many runs at once stays flat as things grow. */
export async function scale(options: Options): Promise<Figure[]> {
  return [...(await longRuns(options)), await manyWaiting(options), await manyDecisions(options), await manyAtOnce()];
}

function longRuns({ repeats }: Options): Promise<Figure[]> {
  return inScratch(async (scratch) => {
    scratch.workflow('repeats', { steps: [{ run: 'true', repeat_policy: { repeat: 'while', limit: 2000 } }] });
    const one = timeSteps(scratch, 'chain', 1);
    one();
    const times = await interleaved(Math.ceil(repeats / 3), {
      one,
      short: timeSteps(scratch, 'chain', 200),
      long: timeSteps(scratch, 'chain', 2000),
      longest: timeSteps(scratch, 'chain', 20_000),
      repeated: (): number => scratch.timeCommand('start', 'repeats'),
    });
    const base = perStep(times.short, times.one, 200);
    const figure = (name: string, whole: number, count: number): Figure => {
      const each = perStep(whole, times.one, count);
      return { name, value: each / base, unit: '× at 200', atMost: 1.2, detail: `${ms(each)} against ${ms(base)}` };
    };
    return [
      figure('Chain of 2,000, per step', times.long, 2000),
      figure('Chain of 20,000, per step', times.longest, 20_000),
      figure('2,000 repeats, per attempt', times.repeated, 2000),
    ];
  });
}

/** What each step costs must not follow the number of children that wait meanwhile. */
function manyWaiting({ repeats }: Options): Promise<Figure> {
  return inScratch(async (scratch) => {
    scratch.workflow('gated', { steps: [{ run: 'true', approval: {} }] });
    const timePairs = (count: number): (() => number) => {
      const items = Array.from({ length: count }, (_, index) => `s${index}`);
      const fanOut = { action: 'dag.run', with: { dag: 'gated' }, parallel: { items, max_concurrent: count } };
      const failing = items.map((id, index) => ({
        id,
        depends: items[index - 1] ?? [],
        run: 'false',
        continue_on: { failure: true },
      }));
      scratch.workflow(`pairs-${count}`, { type: 'graph', steps: [fanOut, ...failing] });
      return (): number => scratch.timeCommand('start', `pairs-${count}`);
    };
    const times = await interleaved(Math.ceil(repeats / 3), {
      one: timePairs(1),
      few: timePairs(200),
      many: timePairs(1000),
    });
    const [few, many] = [perStep(times.few, times.one, 200), perStep(times.many, times.one, 1000)];
    return {
      name: '1,000 waiting children and failing steps, per pair',
      value: many / few,
      unit: '× at 200',
      atMost: 1.2,
      detail: `${ms(many)} against ${ms(few)}`,
    };
  });
}

/** A ratio of 1 would mean that deciding N children costs in proportion to N. Each decision folds the parent's journal. */
function manyDecisions({ repeats }: Options): Promise<Figure> {
  return withStore(async (scratch, store) => {
    scratch.workflow('gated', { steps: [{ id: 'gate', run: 'true', approval: {} }] });
    const timeDecision = async (count: number): Promise<() => Promise<number>> => {
      const name = `parent-${count}`;
      const parallel = { items: Array.from({ length: count }, (_, index) => `s${index}`), max_concurrent: 10 };
      scratch.workflow(name, { steps: [{ action: 'dag.run', with: { dag: 'gated' }, parallel }] });
      scratch.timeCommand('start', '--run-id', 'r', name);
      const parent = await storedRun(store, name, 'r');
      const waiting = await store.listRuns({ parentKey: parent.key });
      // From typing the command until the child has ended and its parent waits again.
      return async (): Promise<number> => {
        const child = waiting.pop();
        if (!child) throw new Error(`${name} has no child left to decide`);
        const began = Date.now();
        scratch.timeCommand('approval', 'approve', '--run-id', 'r', '--sub-run-id', child.id, '--step', 'gate', name);
        await until('the child to end', async () => (await store.run(child.key))?.status === 'succeeded');
        await untilDrained(store);
        return ((await eventsOf(store, parent)).at(-1)?.at ?? Number.NaN) - began;
      };
    };
    const { few, many } = await interleaved(repeats, { few: await timeDecision(100), many: await timeDecision(1000) });
    return {
      name: '1,000 waiting children, per decision',
      value: many / few,
      unit: '× at 100',
      atMost: 2.5,
      detail: `${ms(many)} against ${ms(few)}`,
    };
  });
}

const AT_ONCE = 200;

function manyAtOnce(): Promise<Figure> {
  return withStore(async (scratch, store) => {
    scratch.config({ queues: { config: [{ name: 'holds', max_concurrency: AT_ONCE }] } });
    scratch.workflow('holds', { steps: [{ run: `echo $PPID > ${scratch.dir}/began.$$; exec sleep 600` }] });
    scratch.timeCommand('enqueue', '--run-id', 'sample', 'holds');
    await (await copier(store, await storedRun(store, 'holds', 'sample')))(AT_ONCE - 1);
    return withScheduler(scratch, store, async (usage) => {
      const began = (): string[] => readdirSync(scratch.dir).filter((name) => name.startsWith('began.'));
      try {
        await until('every run to start', async () => began().length === AT_ONCE);
        const keeper = execFileSync('sh', ['-c', 'ps -o rss= -p "$(cat began.* | sort -u | paste -sd, -)"'], {
          cwd: scratch.dir,
        });
        const keeperMegabytes = (Number(keeper) * 1024) / 1e6;
        const { megabytes } = await usage();
        const detail = `scheduler ${megabytes.toFixed(0)} MB, keeper ${keeperMegabytes.toFixed(0)} MB`;
        return {
          name: '200 runs at once in one scheduler',
          value: megabytes + keeperMegabytes,
          unit: 'MB',
          atMost: 250,
          detail,
        };
      } finally {
        scratch.timeCommand('stop', 'holds');
        await until('the runs to stop', async () => (await store.listRuns({ statuses: ['running'] })).length === 0);
      }
    });
  });
}
