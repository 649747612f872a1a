export const MINUTE = 60_000;
export const DAY = 1440 * MINUTE;

// A wall time is a zone's local time, represented as the instant at which UTC shows the same date and time.

/** Cached, because each holds native memory and costs a hundred times more to create than to use. */
const formats = new Map<string | undefined, Intl.DateTimeFormat>();

export function minuteOf(at: number): number {
  return Math.floor(at / MINUTE) * MINUTE;
}

/** How far the zone's clocks are ahead of UTC. With no zone, the local one. */
export function offsetAt(zone: string | undefined, at: number): number {
  if (zone === 'UTC') return 0;
  const format = formats.get(zone) ?? new Intl.DateTimeFormat('en', { timeZone: zone, timeZoneName: 'longOffset' });
  formats.set(zone, format);
  const [, sign, hours = 0, minutes = 0] = /GMT([+\-−])(\d+):(\d+)/.exec(format.format(at)) ?? [];
  return (sign === '+' ? 1 : -1) * (Number(hours) * 60 + Number(minutes)) * MINUTE;
}

interface ClockChange {
  readonly at: number;
  /** The offsets on either side. */
  readonly before: number;
  readonly after: number;
}

/** The change of the zone's clocks within a day of this time, if there is one. */
export function changeNear(zone: string, at: number): ClockChange | undefined {
  let [early, late] = [minuteOf(at) - DAY, minuteOf(at) + DAY];
  const [before, after] = [offsetAt(zone, early), offsetAt(zone, late)];
  if (before === after) return undefined;
  while (late - early > MINUTE) {
    const middle = minuteOf((early + late) / 2);
    if (offsetAt(zone, middle) === before) early = middle;
    else late = middle;
  }
  return { at: late, before, after };
}

/** The first instant at which the clocks show this wall time or, if they jump over it, a later one. */
export function instantOf(zone: string, wall: number): number {
  const change = changeNear(zone, wall);
  if (!change) return wall - offsetAt(zone, wall);
  return wall - change.before < change.at ? wall - change.before : Math.max(change.at, wall - change.after);
}
