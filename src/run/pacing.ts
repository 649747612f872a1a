import type { Pacing, Quantity, Step } from '../workflow/step.ts';
import type { Pace, Paces } from './events.ts';
import type { StepNode } from './node.ts';

type Policy = Pacing & { readonly limit?: Quantity };

/** Whether a number of the step's policies is a reference, which takes an operation to resolve. */
export function hasReferencedPace({ retry, repeat }: Step): boolean {
  return [retry, repeat].some(
    (policy) => policy && [policy.limit, policy.intervalSec, policy.maxIntervalSec].some((n) => typeof n === 'string'),
  );
}

export function paceOf(node: StepNode, kind: keyof Paces, policy: Policy): Pace {
  const written = (quantity?: Quantity): number | undefined => (typeof quantity === 'number' ? quantity : undefined);
  return (
    node.pass.paces?.[kind] ?? {
      limit: written(policy.limit),
      intervalSec: written(policy.intervalSec) ?? 0,
      maxIntervalSec: written(policy.maxIntervalSec),
    }
  );
}

/** Far enough to mean never, and still a date. */
const LONGEST_PAUSE_SEC = 100 * 365 * 86_400;

export function pauseMs(pace: Pace, backoff: number, exponent: number): number {
  if (pace.intervalSec === 0) return 0;
  return Math.round(1000 * Math.min(pace.intervalSec * backoff ** exponent, pace.maxIntervalSec || LONGEST_PAUSE_SEC));
}
