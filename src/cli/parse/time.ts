import { Failure } from '../../values/failure.ts';
import type { Flags } from './flags.ts';

/** A date, a date and time in UTC, or RFC 3339, as milliseconds since the epoch. */
export function timeFlag(flags: Flags, name: string): number | undefined {
  const text = flags.text(name);
  if (text === undefined) return undefined;
  const [, date, clock = 'T00:00:00', zone = 'Z'] =
    /^(\d{4}-\d\d-\d\d)(?:(T\d\d:\d\d:\d\d(?:\.\d+)?)(Z|[+-]\d\d:\d\d)?)?$/.exec(text) ?? [];
  const at = Date.parse(`${date}${clock}${zone}`);
  // `Date.parse` takes 30 February for a day in March.
  if (date && !Number.isNaN(at) && new Date(date).toISOString().startsWith(date)) return at;
  throw new Failure(`invalid --${name} date "${text}": expected YYYY-MM-DD, YYYY-MM-DDTHH:MM:SS or RFC 3339`);
}
