import type { Schedule } from '../../workflow/schedule/schedule.ts';
import { MINUTE, minuteOf } from '../../workflow/schedule/wall-clock.ts';
import type { RunSummary } from '../views/summary.ts';

/** How far a schedule has been processed. Stored for good: a field may be added, but none may change its meaning. */
export interface Watermarks {
  /** The recurring entries that these marks are about. */
  readonly signature: string;
  /** When those entries replaced others. */
  readonly editedAt?: number;
  /** Every recurring slot up to this minute has been dealt with, or is in the backlog. */
  readonly through: number;
  /** The missed slots that are still to be caught up, oldest first. */
  readonly backlog: readonly number[];
  /** The times of one-off entries: `armed` ones have yet to fire, and `spent` ones have fired or were skipped. */
  readonly armed: readonly number[];
  readonly spent: readonly number[];
  /** A restart that has stopped its run, and has yet to start the next. */
  readonly restart?: { readonly at: number; readonly runId: string };
}

export type SlotKind = 'start' | 'once' | 'stop' | 'restart';

/** What became of one slot. */
export interface SlotRecord {
  readonly kind: SlotKind;
  readonly at: number;
  readonly outcome: 'started' | 'caught-up' | 'stopped' | 'restarted' | 'skipped';
  readonly runId?: string;
  /** Why it was skipped. */
  readonly reason?: string;
}

export interface Suspension {
  readonly isSuspended: boolean;
  /** When it last began or ended. */
  readonly changedAt: number;
}

export type RunFacts = Pick<RunSummary, 'status' | 'scheduledAt' | 'endedAt'> & {
  readonly id: string;
  readonly createdAt: number;
};

/** Everything but the schedule and its marks that decides what becomes of a slot. */
export interface PlanInputs {
  readonly now: number;
  /** The last minute in which a scheduler looked at the workflows directory. */
  readonly watchedThrough?: number;
  readonly suspension?: Suspension;
  /** The workflow's runs that are running or queued. */
  readonly live: readonly RunFacts[];
  readonly latest?: RunFacts;
  /** Why no run can be made just now. */
  readonly obstacle?: string;
}

/** A clock that goes back by more than this has been corrected. Waiting for it to return could take years. */
const LONGEST_SETBACK = 180 * MINUTE;

/** The watermarks to plan from. A new or edited schedule misses no slots from while a scheduler saw its old form. */
export function marksFor(
  schedule: Schedule,
  stored: Watermarks | undefined,
  { now, watchedThrough }: PlanInputs,
): Watermarks {
  const minute = minuteOf(now);
  const signature = JSON.stringify(
    [schedule.start, schedule.stop, schedule.restart].map((list) => list.map((each) => [each.zone, each.expression])),
  );
  const known = stored && stored.through > minute + LONGEST_SETBACK ? { ...stored, through: minute } : stored;
  if (known?.signature === signature) return known;
  // A store's first scheduler has missed nothing: the slots before it, this minute's too, may have been run by Dagu.
  const watched = Math.min(watchedThrough ?? minuteOf(now - 1), minute);
  const unwatchedFrom = Math.max(watched, now - Math.max(schedule.catchUpMs, MINUTE));
  return {
    armed: [],
    spent: [],
    ...known,
    signature,
    editedAt: known && now,
    through: Math.max(known?.through ?? 0, minuteOf(unwatchedFrom)),
    backlog: [],
  };
}
