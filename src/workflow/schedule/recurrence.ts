import { parseDuration } from '../../values/time.ts';
import type { Recurrence } from './schedule.ts';
import { changeNear, instantOf, offsetAt } from './wall-clock.ts';

export const NEVER = Number.POSITIVE_INFINITY;

/** The first slot strictly after a time. */
export type NextSlot = (after: number) => number;

/** Do not cache the result: a parsed cron pattern takes about 80 kB. */
export function slotFinder({ expression, zone }: Recurrence): NextSlot {
  if (expression.startsWith('@every')) {
    const interval = parseDuration(expression.slice('@every'.length)) ?? NEVER;
    return (after) => (Math.floor(after / interval) + 1) * interval;
  }
  // Croner only matches wall-clock times. Daylight saving changes are handled here.
  const { Cron, CronPattern } = require('croner') as typeof import('croner');
  const fields = expression === '@midnight' ? '@daily' : expression.split(/\s+/).map(withPlainStar).join(' ');
  const options = { mode: '5-part', sloppyRanges: true } as const;
  const cron = new Cron(fields, { ...options, utcOffset: 0 });
  const nextWall: NextSlot = (wall) => cron.nextRun(new Date(wall))?.getTime() ?? NEVER;
  const isHourly = new CronPattern(fields, undefined, options).hour.every(Boolean);
  return (after) => (isHourly ? nextOfEveryHour : nextTimeOfDay)(nextWall, zone, after);
}

/** When both day fields are restricted, either may match. `*` with a step of 1 restricts nothing, but Croner counts it. */
function withPlainStar(field: string): string {
  return field.split(',').some((part) => /^[*?](\/0*1)?$/.test(part)) ? '*' : field;
}

/** A time of day fires once: at the jump if the clocks skip it, and the first time if they repeat it. */
function nextTimeOfDay(nextWall: NextSlot, zone: string, after: number): number {
  for (let wall = nextWall(after + offsetAt(zone, after)); wall !== NEVER; wall = nextWall(wall)) {
    const at = instantOf(zone, wall);
    if (at > after) return at;
  }
  return NEVER;
}

/** An hourly entry follows real time: it fires in a repeated hour, and not for a skipped one. */
function nextOfEveryHour(nextWall: NextSlot, zone: string, after: number): number {
  const change = changeNear(zone, after);
  if (change && change.after < change.before) {
    const early = nextWall(after + change.before) - change.before;
    if (early < change.at) return early;
    const repeated = nextWall(Math.max(after, change.at - 1) + change.after) - change.after;
    if (repeated < change.at + change.before - change.after) return repeated;
  }
  for (let wall = nextWall(after + offsetAt(zone, after)); wall !== NEVER; wall = nextWall(wall)) {
    const at = instantOf(zone, wall);
    if (at > after && at + offsetAt(zone, at) === wall) return at;
  }
  return NEVER;
}
