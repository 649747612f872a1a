import type { Json } from '../../values/json.ts';
import { refuse } from '../inputs.ts';

/** Milliseconds: since the epoch, or on the clock since midnight. */
export type Moment = { readonly instant: number } | { readonly clock: number };

const DAY_MS = 86_400_000;

export function readMoment(value: Json): Moment {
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
export function instantOf(moment: Moment, reference: number, timeZone?: string): number {
  if ('instant' in moment) return moment.instant;
  const format = new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' });
  const offsetAt = (instant: number): number => {
    const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d\d):(\d\d)/.exec(format.format(instant)) ?? [];
    return (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * 60_000;
  };
  const wall = Math.floor((reference + offsetAt(reference)) / DAY_MS) * DAY_MS + moment.clock;
  // Across a change of offset, the earlier one serves both a skipped time and the first of two equal ones.
  const earlier = offsetAt(wall - DAY_MS);
  const offset = [earlier, offsetAt(wall + DAY_MS)].find((one) => offsetAt(wall - one) === one) ?? earlier;
  return wall - offset;
}
