import { isSuccess } from '../status.ts';
import type { Digest } from './digest.ts';
import { coveredMs } from './spans.ts';

/** `unreviewed`: it succeeded, but nobody approved anything and nothing landed. */
export type Outcome = 'accepted' | 'rejected' | 'dropped' | 'failed' | 'unreviewed';

/** A root run together with its descendants. Whatever is not known is absent. */
export interface PieceOfWork {
  readonly workflow: string;
  readonly endedAt: number;
  readonly outcome: Outcome;
  /** One more than the times that it was sent back. Absent if no person judged it. */
  readonly rounds?: number;
  /** Several are joined by ` + `. */
  readonly agent?: string;
  readonly model?: string;
  readonly usd?: number;
  readonly isEstimate: boolean;
  readonly agentMs?: number;
  readonly peopleMs?: number;
}

export function pieceOfWork(root: Digest, descendants: readonly Digest[]): PieceOfWork {
  const family = [root, ...descendants];
  const approvals = family.reduce((sum, each) => sum + each.approvals, 0);
  const refusals = family.reduce((sum, each) => sum + each.refusals, 0);
  const { workflow, endedAt, spend } = root;
  return {
    workflow,
    endedAt,
    outcome: outcomeOf(root, family, approvals > 0),
    rounds: approvals + refusals > 0 ? refusals + 1 : undefined,
    agent: joined(family.flatMap(({ agents }) => agents)),
    model: joined(family.flatMap(({ models }) => models)),
    usd: spend?.unpriced === 0 ? spend.usd : undefined,
    isEstimate: Boolean(spend?.estimated),
    agentMs: coveredMs(family.flatMap(({ agentSpans }) => agentSpans)),
    peopleMs: coveredMs(family.flatMap(({ peopleSpans }) => peopleSpans)),
  };
}

function outcomeOf({ status, hasLanded }: Digest, family: readonly Digest[], isApproved: boolean): Outcome {
  if (hasLanded) return 'accepted';
  if (isSuccess(status)) return isApproved || family.some((each) => each.hasLanded) ? 'accepted' : 'unreviewed';
  // A child that is left to expire, or rejected, fails the step that called it.
  if (status === 'aborted' || family.some((each) => each.hasExpired)) return 'dropped';
  return family.some((each) => each.status === 'rejected') ? 'rejected' : 'failed';
}

function joined(names: readonly string[]): string | undefined {
  return [...new Set(names)].sort().join(' + ') || undefined;
}
