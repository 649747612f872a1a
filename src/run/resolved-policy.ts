import type { IntervalPolicy, Quantity, Step } from '../workflow/step.ts';
import type { ResolvedPolicies, ResolvedPolicy } from './events.ts';
import type { StepNode } from './node.ts';

type Policy = IntervalPolicy & { readonly limit?: Quantity };

/** Whether a number of the step's policies is a reference, which takes an operation to resolve. */
export function hasPolicyReference({ retry, repeat }: Step): boolean {
  return [retry, repeat].some(
    (policy) => policy && [policy.limit, policy.intervalSec, policy.maxIntervalSec].some((n) => typeof n === 'string'),
  );
}

export function resolvedPolicyOf(node: StepNode, kind: keyof ResolvedPolicies, policy: Policy): ResolvedPolicy {
  const written = (quantity?: Quantity): number | undefined => (typeof quantity === 'number' ? quantity : undefined);
  return (
    node.pass.policies?.[kind] ?? {
      limit: written(policy.limit),
      intervalSec: written(policy.intervalSec) ?? 0,
      maxIntervalSec: written(policy.maxIntervalSec),
    }
  );
}

/** Long enough to mean never, while still giving a valid date. */
const LONGEST_PAUSE_SEC = 100 * 365 * 86_400;

export function pauseMs(resolved: ResolvedPolicy, backoff: number, exponent: number): number {
  if (resolved.intervalSec === 0) return 0;
  return Math.round(
    1000 * Math.min(resolved.intervalSec * backoff ** exponent, resolved.maxIntervalSec || LONGEST_PAUSE_SEC),
  );
}
