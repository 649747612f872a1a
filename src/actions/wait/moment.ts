import type { Json } from '../../values/json.ts';
import { DAY, offsetAt as zoneOffsetAt } from '../../workflow/schedule/wall-clock.ts';
import { refuse } from '../inputs.ts';

/** Milliseconds: since the epoch, or on the clock since midnight. */
type WaitTime = { readonly instant: number } | { readonly clock: number };

export function readMoment(value: Json): WaitTime {
  const written = typeof value === 'string' ? value.trim().toUpperCase() : '';
  const clock = /^([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d))?$/.exec(written);
  if (clock) return { clock: (Number(clock[1]) * 3600 + Number(clock[2]) * 60 + Number(clock[3] ?? 0)) * 1000 };
  const day = /^(\d{4}-\d\d-\d\d)T([01]\d|2[0-3]):\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$/.exec(written)?.[1];
  const instant = Date.parse(written);
  // `Date` would take 30 February for a day in March.
  if (day && !Number.isNaN(instant) && new Date(day).toISOString().startsWith(day)) return { instant };
  return refuse('must be an RFC3339 timestamp, such as 2030-01-02T09:00:00Z, or a clock time as HH:MM[:SS]');
}

export function readTimeZone(value: Json): string {
  try {
    return new Intl.DateTimeFormat('en-US', { timeZone: String(value) }).resolvedOptions().timeZone;
  } catch {
    return refuse('must be an IANA time zone, such as Europe/Paris');
  }
}

/** A clock time falls on the day that holds `reference`, in the given time zone or else the local one. */
export function instantOf(moment: WaitTime, reference: number, timeZone?: string): number {
  if ('instant' in moment) return moment.instant;
  const offsetAt = (instant: number): number => zoneOffsetAt(timeZone, instant);
  const wall = Math.floor((reference + offsetAt(reference)) / DAY) * DAY + moment.clock;
  // Around a daylight saving change, use the earlier offset for both a skipped time and a repeated one.
  const earlier = offsetAt(wall - DAY);
  const offset = [earlier, offsetAt(wall + DAY)].find((one) => offsetAt(wall - one) === one) ?? earlier;
  return wall - offset;
}
