import type { Round } from '../node.ts';
import { type UsageView, viewUsage } from '../spend.ts';
import type { RunState } from '../state.ts';
import { type ChecksView, viewRoundChecks } from './checks-view.ts';

/** One candidate of `best_of`, as a round offered it. */
export interface CandidateView {
  /** From 1. */
  readonly number: number;
  readonly name: string;
  /** The step whose logs are its own. */
  readonly step: string;
  readonly tree: string;
  /** Why it did not pass. Such a one can be pushed back, but not approved. */
  readonly error?: string;
  readonly isChosen: boolean;
  readonly checks: ChecksView[];
  readonly durationMs: number;
  readonly usage?: UsageView;
}

export function viewCandidates(state: RunState, { candidates, chosen }: Round): CandidateView[] | undefined {
  return candidates?.map(({ number, name, error, files, checks, durationMs, spend }) => ({
    number,
    name,
    step: checks.node,
    tree: files.tree,
    error,
    isChosen: number === chosen,
    checks: viewRoundChecks(state, { checks: [checks] }),
    durationMs,
    usage: viewUsage(spend),
  }));
}
