import type { Clock } from '../../process/clock.ts';

const ROUNDING_MS = 2;
/** A smaller jump counts as an ordinary correction, and is not reported. */
const JUMP_MS = 60_000;

/** The wall clock, except that it never goes back, so that setting the clock back prolongs no pause or timeout. */
export function forwardClock(clock: Clock, onJump: (message: string) => void): () => number {
  let lead = Number.NEGATIVE_INFINITY;
  let offset = clock.now() - clock.steady();
  return (): number => {
    const wall = clock.now();
    const steady = clock.steady();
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
