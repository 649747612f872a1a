/** An RFC 3339 time or milliseconds since the epoch. The API gives an unset time as `""` or `"-"`. */
export type Instant = string | number | undefined;

export function parseInstant(at: Instant): number | undefined {
  const time = typeof at === 'number' ? at : Date.parse(at ?? '');
  return Number.isNaN(time) ? undefined : time;
}

const UNITS = [
  ['d', 86_400],
  ['h', 3600],
  ['m', 60],
  ['s', 1],
] as const;

/** The largest unit, and the one below it unless that is zero: "3h 5m". */
export function formatDuration(ms: number): string {
  const seconds = Math.floor(ms / 1000);
  const index = UNITS.findIndex(([, size]) => seconds >= size);
  const [large, small] = [UNITS[index], UNITS[index + 1]];
  if (!large) return '<1s';
  const whole = `${Math.floor(seconds / large[1])}${large[0]}`;
  const rest = small && Math.floor((seconds % large[1]) / small[1]);
  return rest ? `${whole} ${rest}${small[0]}` : whole;
}

export function formatAge(ms: number): string {
  if (Math.abs(ms) < 60_000) return ms < -5000 ? 'in under a minute' : 'just now';
  const [largest] = formatDuration(Math.abs(ms)).split(' ');
  return ms < 0 ? `in ${largest}` : `${largest} ago`;
}
