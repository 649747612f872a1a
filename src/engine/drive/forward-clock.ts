import { machineClock } from '../../process/timer.ts';

const ROUNDING_MS = 2;
/** Less is taken for a correction. */
const JUMP_MS = 60_000;

/** The wall clock, except that it keeps its pace when that is set back, so that no pause or timeout is drawn out. */
export function forwardClock(onJump: (message: string) => void): () => number {
  let lead = Number.NEGATIVE_INFINITY;
  let offset = Date.now() - machineClock();
  return (): number => {
    const wall = Date.now();
    const steady = machineClock();
    const jump = wall - steady - offset;
    offset += jump;
    if (Math.abs(jump) >= JUMP_MS) onJump(describeJump(jump));
    lead = Math.max(lead, wall - steady);
    return steady + lead - wall > ROUNDING_MS ? steady + lead : wall;
  };
}

function describeJump(ms: number): string {
  const span = `${Math.round(Math.abs(ms) / 1000)} s`;
  return ms > 0
    ? `the clock has jumped ${span} forward, or the machine has slept; that counts towards pauses, deadlines and the run's timeout`
    : `the clock has been set back by ${span}; the pauses and timeouts under way keep their pace`;
}
