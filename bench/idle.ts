import { setTimeout as sleep } from 'node:timers/promises';
import type { Figure } from './support/figure.ts';
import { copier, storedRun, until, withScheduler, withStore } from './support/served.ts';

const ZONES = ['UTC', 'Europe/Oslo', 'America/New_York', 'Asia/Tokyo'];
/** A whole minute, because the scheduler looks at every file once in each. */
const WATCH_MS = 60_000;
const SETTLE_MS = 10_000;

/** What a scheduler costs while 10,000 runs wait for people and none of 1,000 schedules is due. */
export function idle(): Promise<Figure[]> {
  return withStore(async (scratch, store) => {
    const review = { id: 'review', action: 'human.task', with: { prompt: 'Well?', remind_every: '1d' } };
    scratch.workflow('waits', { steps: [review] });
    scratch.timeCommand('start', '--run-id', 'sample', 'waits');
    await (await copier(store, await storedRun(store, 'waits', 'sample')))(9999);

    const farWeekday = (new Date().getUTCDay() + 3) % 7;
    const work = Array.from({ length: 9 }, (_, index) => ({ id: `s${index}`, run: `make target-${index}` }));
    for (let index = 0; index < 1000; index += 1) {
      const schedule = `CRON_TZ=${ZONES[index % ZONES.length]} ${index % 60} ${index % 24} * * ${farWeekday}`;
      scratch.workflow(`weekly-${index}`, { schedule, type: 'chain', steps: [...work, review] });
    }

    return withScheduler(scratch, store, async (usage) => {
      await until('the schedules to be read', async () => (await store.schedules.watchedThrough()) !== undefined);
      if (!(await store.schedules.get('weekly-999')).marks) throw new Error('the schedules did not load');
      await sleep(SETTLE_MS);
      const before = await usage();
      await sleep(WATCH_MS);
      const after = await usage();
      const share = (100 * (after.cpuMs - before.cpuMs)) / WATCH_MS;
      return [
        { name: 'Idle scheduler, processor', value: share, unit: '% of a core', atMost: 1 },
        { name: 'Idle scheduler, memory', value: after.megabytes, unit: 'MB', atMost: 150 },
      ];
    });
  });
}
