import { describe, expect, test } from 'vitest';
import { timeText } from '../../values/time.ts';
import { scheduleOf } from '../../workflow/schedule/schedule.ts';
import { MINUTE, minuteOf } from '../../workflow/schedule/wall-clock.ts';
import { load } from '../machine.fixture.ts';
import { planSlots } from './plan.ts';

const at = (time) => Date.parse(`2027-01-04T${time}Z`);
const running = { id: 'old', status: 'running', createdAt: 0 };

/** One schedule and its marks, through the minutes of a day. */
class Day {
  situation = { live: [] };

  constructor(root) {
    this.edit(root);
  }

  edit(root) {
    this.schedule = scheduleOf(load({ ...root, steps: [{ run: 'work' }] }), 'UTC');
  }

  /** What a scheduler that looks at this time does, in words. */
  look(time, situation = {}) {
    const now = at(time);
    this.plan = planSlots(this.schedule, this.marks, { ...this.situation, ...situation, now });
    if (this.plan.hasChanges) this.marks = JSON.parse(JSON.stringify(this.plan.marks));
    this.situation.watchedThrough = minuteOf(now);
    const { records, launch } = this.plan;
    const done = launch
      ? [...records, { at: launch.at, outcome: launch.isCatchUp ? 'caught-up' : 'started' }]
      : records;
    return done.map((record) => `${timeText(record.at).slice(11, 16)} ${record.reason ?? record.outcome}`);
  }
}

describe('a live slot', () => {
  test('starts once, also for a scheduler that comes up within its minute', () => {
    const day = new Day({ schedule: '0 8 * * *' });
    day.look('07:00');
    expect(day.look('08:00:40')).toEqual(['08:00 started']);
    expect(day.plan.wakeAt).toBe(at('08:00') + 1440 * MINUTE);
    expect(day.look('08:00:50')).toEqual([]);
    expect(day.plan.hasChanges).toBe(false);
  });

  test("is not run by a store's first scheduler that comes up after it", () => {
    const day = new Day({ schedule: { start: '* * * * *', stop: '* * * * *' } });
    expect(day.look('08:00:40', { live: [running] })).toEqual([]);
    expect(day.look('08:00:50')).toEqual([]);
    expect(day.look('08:01')).toEqual(['08:01 no run was running', '08:01 started']);
    const once = new Day({ schedule: [{ at: '2027-01-04T08:00:00Z' }] });
    expect(once.look('08:00:02')).toEqual(['08:00 it was already past when a scheduler first saw it']);
  });

  test('takes the params of the first entry that names it, and none of an entry with a profile', () => {
    const entry = (expression, n, profile) => ({ expression, params: { n }, profile });
    const schedule = [
      entry('* * * * *', 0, 'prod'),
      entry('0 9 * * *', 1),
      entry('0 * * * *', 2),
      entry('0 8 * * *', 3),
    ];
    const day = new Day({ schedule, params: { n: 0 } });
    day.look('08:00');
    expect(day.plan.launch.params).toEqual({ n: 2 });
  });

  test.each([
    [{ live: [running] }, 'run old was still running'],
    [{ live: [{ ...running, status: 'queued' }] }, 'run old was still queued'],
    [{ latest: { ...running, status: 'waiting' } }, 'started'],
    [{ latest: { ...running, status: 'failed', scheduledAt: at('08:00') } }, 'run old already belongs to this slot'],
    [{ suspension: { isSuspended: true, changedAt: 0 } }, 'the workflow was suspended'],
    [{ obstacle: 'no such param' }, 'no such param'],
  ])('given %j: %s', (situation, outcome) => {
    expect(new Day({ schedule: '0 8 * * *' }).look('08:00', situation)).toEqual([`08:00 ${outcome}`]);
  });

  test.each([
    [{ createdAt: at('07:30') }, false],
    [{ createdAt: at('06:59') }, true],
    [{ createdAt: at('07:30'), status: 'partially_succeeded' }, true],
    [{ createdAt: at('07:00'), scheduledAt: at('07:00') }, true],
  ])('with skip_if_successful after %j starts: %s', (run, starts) => {
    const day = new Day({ schedule: '@hourly', skip_if_successful: true });
    day.look('08:00', { latest: { id: 'x', status: 'succeeded', ...run } });
    expect(day.plan.launch !== undefined).toBe(starts);
  });

  test('is not spared by a success from before the schedule was edited', () => {
    const day = new Day({ schedule: '@daily', skip_if_successful: true });
    day.look('07:00');
    day.edit({ schedule: '@hourly', skip_if_successful: true });
    day.look('07:45');
    const latest = { id: 'x', status: 'succeeded', createdAt: at('07:30') };
    expect(day.look('08:00', { latest })).toEqual(['08:00 started']);
  });

  test('does not come twice when the clock is set back, and comes again after a clock that was far ahead', () => {
    const day = new Day({ schedule: '* * * * *' });
    day.look('20:00');
    expect([day.look('19:59'), day.look('20:00')]).toEqual([[], []]);
    expect([day.look('08:00'), day.look('08:01')]).toEqual([[], ['08:01 started']]);
  });
});

describe('missed slots', () => {
  const MISSED = 'no scheduler was serving the workflow';
  function afterDowntime(root) {
    const day = new Day({ schedule: '@hourly', catchup_window: '3h', ...root });
    day.situation.watchedThrough = at('04:29');
    day.look('04:30');
    return day;
  }

  test('are recorded and not run, unless catch-up is asked for', () => {
    expect(afterDowntime({ catchup_window: '' }).look('06:30')).toEqual([`05:00 ${MISSED}`, `06:00 ${MISSED}`]);
  });

  test('within the window run oldest first, one in a minute however many schedulers look', () => {
    const day = afterDowntime();
    expect(day.look('08:30')).toEqual([
      `05:00 ${MISSED}, and the slot is older than catchup_window`,
      '06:00 caught-up',
    ]);
    expect(day.plan.wakeAt).toBe(at('08:31'));
    expect(['08:30:30', '08:31', '08:32', '08:33'].map((time) => day.look(time))).toEqual([
      [],
      ['07:00 caught-up'],
      ['08:00 caught-up'],
      [],
    ]);
  });

  test.each([
    ['skip', ['05:00 run old was still running when the slot was to be caught up'], ['06:00 caught-up']],
    ['all', [], ['05:00 caught-up']],
    ['latest', ['05:00 overlap_policy keeps only the latest missed slot'], ['06:00 caught-up']],
  ])('under overlap_policy %s', (policy, whileBusy, whenIdle) => {
    const day = afterDowntime({ overlap_policy: policy });
    expect(day.look('06:30', { live: [running] })).toEqual(whileBusy);
    expect(day.look('06:31')).toEqual(whenIdle);
  });

  test('go before the live slot of the same minute', () => {
    expect(afterDowntime().look('06:00')).toEqual([
      '06:00 a catch-up run started in the same minute',
      '05:00 caught-up',
    ]);
  });

  test('are tried again when their run could not be made', () => {
    const day = afterDowntime();
    expect([day.look('05:30', { obstacle: 'bad' }), day.look('05:31')]).toEqual([[], ['05:00 caught-up']]);
  });

  test('of a suspension are not replayed, even if no scheduler saw it', () => {
    const suspension = { isSuspended: false, changedAt: at('05:40') };
    expect(afterDowntime().look('06:30', { suspension })).toEqual([
      '05:00 the workflow was suspended',
      '06:00 caught-up',
    ]);
  });

  test('do not exist for a schedule that is added or edited under a running scheduler', () => {
    const day = afterDowntime({ schedule: '@yearly' });
    day.edit({ schedule: '@hourly', catchup_window: '3h' });
    expect(day.look('08:30', { watchedThrough: at('08:30') })).toEqual([]);
    expect(new Day({ schedule: '@hourly', catchup_window: '3h' }).look('08:30', day.situation)).toEqual([]);
  });

  test("do not exist before a store's first scheduler", () => {
    const day = new Day({ schedule: '@hourly', catchup_window: '6h' });
    expect(['08:30', '08:31', '09:00'].map((time) => day.look(time))).toEqual([[], [], ['09:00 started']]);
  });

  test('reach back through the whole window, up to 1000', () => {
    const day = new Day({ schedule: '* * * * *', catchup_window: '30d', overlap_policy: 'all' });
    day.situation.watchedThrough = 0;
    expect(day.look('20:00').at(-1)).toBe('03:20 caught-up');
    expect(day.marks.backlog).toHaveLength(999);
  });
});

describe('a one-off', () => {
  const once = { at: '2027-01-04T09:00:00+01:00' };

  test('fires once, in place of a recurring slot, and new params do not arm it again', () => {
    const day = new Day({ schedule: ['0 8 * * *', once] });
    day.look('07:00');
    expect(day.look('08:00')).toEqual(['08:00 started']);
    expect(day.plan.launch.kind).toBe('once');
    day.edit({ schedule: [{ ...once, params: { n: 1 } }], params: { n: 0 } });
    expect([day.look('08:00:01'), day.look('08:01')]).toEqual([[], []]);
  });

  test('that was seen in time fires at the next chance', () => {
    const day = new Day({ schedule: [once] });
    day.look('07:00');
    expect(day.plan.wakeAt).toBe(at('08:00'));
    expect([day.look('12:00', { live: [running] }), day.look('12:01')]).toEqual([[], ['08:00 started']]);
  });

  test('that was past when first seen never fires', () => {
    const day = new Day({ schedule: [once] });
    expect(day.look('08:00:30')).toEqual(['08:00 it was already past when a scheduler first saw it']);
    expect(day.look('08:01')).toEqual([]);
  });
});

describe('stop and restart slots', () => {
  const schedule = { start: '0 8 * * *', restart: '0 8,12 * * *', stop: '1 12 * * *' };

  test('act on what is running, and are not made up for', () => {
    const day = new Day({ schedule });
    expect(day.look('08:00')).toEqual(['08:00 no run was running', '08:00 started']);
    expect(day.look('12:01', { live: [running] })).toEqual([
      '12:01 stopped',
      '12:00 no scheduler was serving the workflow',
    ]);
    expect(day.plan.stops).toEqual(['old']);
  });

  test('a stop calls off a restart that has yet to start its run', () => {
    const day = new Day({ schedule });
    expect(day.look('12:00', { live: [running] })).toEqual(['12:00 restarted']);
    expect(day.marks.restart).toEqual({ at: at('12:00'), runId: 'old' });
    expect(day.look('12:01')).toEqual(['12:01 stopped']);
    expect(day.marks.restart).toBeUndefined();
  });
});
