import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import type { Figure, Options } from './support/figure.ts';
import { interleaved, ms } from './support/measure.ts';
import { inScratch } from './support/scratch.ts';
import { copier, storedRun, until, withScheduler, withStore } from './support/served.ts';
import { perStep, timeSteps } from './support/shapes.ts';

/** Whether the cost of a step, of many runs at once and of `status` stays flat as things grow. */
export async function scale(options: Options): Promise<Figure[]> {
  return [...(await longRuns(options)), await manyWaiting(options), await manyAtOnce(), await statusAmongMany(options)];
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

function statusAmongMany({ repeats }: Options): Promise<Figure> {
  return withStore(async (scratch, store) => {
    scratch.workflow('one', { steps: [{ run: 'true' }] });
    scratch.timeCommand('start', '--run-id', 'sample', 'one');
    timeSteps(scratch, 'chain', 2000)();
    const addRuns = await copier(store, await storedRun(store, 'one', 'sample'));
    for (let stored = 0; stored < 100_000; stored += 500) await addRuns(500);
    const { status, node } = await interleaved(repeats * 2, {
      status: (): number => scratch.timeCommand('status', 'chain-2000'),
      node: (): number => scratch.timeNode('-e', '0'),
    });
    const detail = `${ms(status)} against ${ms(node)}`;
    return {
      name: 'status of 2,000 steps among 100,000 runs',
      value: status / node,
      unit: '× node -e 0',
      atMost: 4,
      detail,
    };
  });
}
