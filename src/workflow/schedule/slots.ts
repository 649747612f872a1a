import { NEVER, type NextSlot, slotFinder } from './recurrence.ts';
import type { Recurrence, Schedule } from './schedule.ts';
import { DAY, MINUTE, minuteOf } from './wall-clock.ts';

/** The longest possible gap between slots: from one 29 February to the next, across the turn of a century. */
const LONGEST_GAP = 9 * 366 * DAY;

/** The times at which any of several schedule entries fires. A minute that two of them name is one slot. */
export class ScheduleSlots {
  private readonly finders: readonly NextSlot[];

  constructor(private readonly entries: readonly Recurrence[]) {
    this.finders = entries.map(slotFinder);
  }

  after(time: number): number {
    return Math.min(NEVER, ...this.finders.map((next) => next(time)));
  }

  /** The first entry that names this minute. */
  entryAt(minute: number): Recurrence | undefined {
    return this.entries[this.finders.findIndex((next) => next(minute - 1) === minute)];
  }

  before(time: number): number | undefined {
    let [early, late] = [minuteOf(time) - LONGEST_GAP, minuteOf(time)];
    if (this.after(early) >= time) return undefined;
    while (late - early > MINUTE) {
      const middle = minuteOf((early + late) / 2);
      if (this.after(middle) < time) early = middle;
      else late = middle;
    }
    return this.after(early);
  }

  /** The newest slots strictly between two times, oldest first. The work grows with `max`, not with the time between. */
  between(from: number, to: number, max: number): number[] {
    for (let span = max * MINUTE; ; span *= 4) {
      const floor = Math.max(from, to - span);
      const found: number[] = [];
      for (let slot = this.after(floor); slot < to; slot = this.after(slot)) found.push(slot);
      if (found.length >= max || floor === from || this.after(from) > floor) return found.slice(-max);
    }
  }
}

export function nextStart({ start, once }: Schedule, after: number): number | undefined {
  const next = Math.min(new ScheduleSlots(start).after(after), ...once.map(({ at }) => at).filter((at) => at > after));
  return next === NEVER ? undefined : next;
}

export function previousStart({ start, once }: Schedule, before: number): number | undefined {
  const earlier = once.map(({ at }) => at).filter((at) => at < before);
  const previous = Math.max(new ScheduleSlots(start).before(before) ?? -NEVER, ...earlier);
  return previous === -NEVER ? undefined : previous;
}
