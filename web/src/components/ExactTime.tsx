import type { ReactNode } from 'react';
import { type Instant, parseInstant } from '../format/time.ts';

const PARTS = { month: 'short', day: 'numeric', hour: 'numeric', minute: '2-digit', second: '2-digit' } as const;
const THIS_YEAR = new Intl.DateTimeFormat(undefined, PARTS);
const OTHER_YEAR = new Intl.DateTimeFormat(undefined, { ...PARTS, year: 'numeric' });

/** The date and time to the second, in the browser's zone. */
export function ExactTime({ at }: { at: Instant }): ReactNode {
  const time = parseInstant(at);
  if (time === undefined) return null;
  const date = new Date(time);
  const format = date.getFullYear() === new Date().getFullYear() ? THIS_YEAR : OTHER_YEAR;
  return <time dateTime={date.toISOString()}>{format.format(date)}</time>;
}
