import { machineClock } from '../../process/timer.ts';

const ROUNDING_MS = 2;

/** The wall clock, except that it keeps its pace when that is set back, so that no pause or timeout is drawn out. */
export function forwardClock(): () => number {
  let lead = Number.NEGATIVE_INFINITY;
  return (): number => {
    const wall = Date.now();
    const steady = machineClock();
    lead = Math.max(lead, wall - steady);
    return steady + lead - wall > ROUNDING_MS ? steady + lead : wall;
  };
}
