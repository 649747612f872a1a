import { parseDuration } from '../../values/duration.ts';
import type { Recurrence } from './schedule.ts';
import { changeNear, instantOf, offsetAt } from './wall-clock.ts';

export const NEVER = Number.POSITIVE_INFINITY;

/** The first slot strictly after a time. */
export type NextSlot = (after: number) => number;

/** Make it for one calculation and let it go: a parsed cron pattern takes some 80 kB. */
export function slotFinder({ expression, zone }: Recurrence): NextSlot {
  if (expression.startsWith('@every')) {
    const interval = parseDuration(expression.slice('@every'.length)) ?? NEVER;
    return (after) => (Math.floor(after / interval) + 1) * interval;
  }
  // Croner matches wall times only, so that what a change of the clocks means is decided here.
  const { Cron, CronPattern } = require('croner') as typeof import('croner');
  const fields = expression === '@midnight' ? '@daily' : expression.split(/\s+/).join(' ');
  const options = { mode: '5-part', sloppyRanges: true } as const;
  const cron = new Cron(fields, { ...options, utcOffset: 0 });
  const nextWall: NextSlot = (wall) => cron.nextRun(new Date(wall))?.getTime() ?? NEVER;
  const isHourly = new CronPattern(fields, undefined, options).hour.every(Boolean);
  return (after) => (isHourly ? nextOfEveryHour : nextTimeOfDay)(nextWall, zone, after);
}

/** A time of day comes once: at the jump when the clocks skip it, and the first time when they repeat it. */
function nextTimeOfDay(nextWall: NextSlot, zone: string, after: number): number {
  for (let wall = nextWall(after + offsetAt(zone, after)); wall !== NEVER; wall = nextWall(wall)) {
    const at = instantOf(zone, wall);
    if (at > after) return at;
  }
  return NEVER;
}

/** An entry for every hour keeps its beat: a repeated hour is one more hour, and a skipped one is none. */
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
