import { isCodingAgent } from '../workflow/step.ts';
import type { Fact, Result } from './events.ts';
import type { StepNode } from './node.ts';
import type { Operation, RunState } from './state.ts';
import { isInOwnWorkspace, WORKSPACE } from './workspace.ts';

// A command that died with its machine or its keeper says nothing of the work. Where doing it twice is harmless, its
// operation begins again, and that costs the step no retry and no attempt.

/** In a row. The bound is for a command that itself brings the machine down. */
export const MAX_RESTARTS = 3;

/** The latest operations of a step, all of which were interrupted. */
export interface Interruption {
  readonly kind: Operation['kind'];
  readonly count: number;
}

export function noteInterruption({ pass }: StepNode, { kind }: Operation, { interrupted }: Result): void {
  pass.interruption = interrupted && { kind, count: (pass.interruption?.count ?? 0) + 1 };
}

/** The intent that begins the step's interrupted operation again, if that is safe. */
export function restartOf(state: RunState, node: StepNode): Fact | undefined {
  const { id, step, pass } = node;
  if (!pass.interruption || pass.interruption.count > MAX_RESTARTS) return undefined;
  // A child run knows of its parent's workspace only that its agent has worked there.
  const isInWorkspace = isInOwnWorkspace(state.workflow, step) || node.agentDirs?.has(WORKSPACE);
  const isLanding = step.body.kind === 'action' && step.body.action === 'git.land';
  switch (pass.interruption.kind) {
    case 'attempt':
      return isLanding || (isInWorkspace && isCodingAgent(step)) ? { type: 'attempt.started', node: id } : undefined;
    case 'check':
      return isInWorkspace || step.checks ? { type: 'check.started', node: id } : undefined;
    case 'preconditions':
      return isInWorkspace ? { type: 'preconditions.started', node: id } : undefined;
    case 'round':
      return { type: 'round.started', node: id, limitReached: pass.limitReached };
    default:
      return undefined;
  }
}
