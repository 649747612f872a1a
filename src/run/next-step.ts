import type { AttemptResult, Fact, StepEnding } from './events.ts';
import { isInHandler } from './handlers.ts';
import type { StepNode } from './node.ts';
import { hasReferencedPace, paceOf, pauseMs } from './pacing.ts';
import { afterExecution, isFailure } from './repeat.ts';
import type { RunState } from './state.ts';
import { isHalted } from './transitions.ts';

/** What becomes of a node that needs a decision. */
export function nextForStep(state: RunState, node: StepNode, now: number): Fact {
  const { stage } = node.pass;
  if (stage?.is === 'concluded') return ended(node, stage.ending);
  const refused = state.halt?.refused;
  // No policy of the step applies, or `mark_success` would keep a retry from doing its work.
  if (refused?.node === node.id && node.pass.result?.outcome !== 'succeeded') {
    return ended(node, { status: 'failed', error: refused.error });
  }
  const fact = carryOn(state, node, now);
  // Work that had come to its own end keeps its result. Whatever would have gone on is aborted.
  return fact.type !== 'step.ended' && isHalted(state, node) ? ended(node, { status: 'aborted' }) : fact;
}

function carryOn(state: RunState, node: StepNode, now: number): Fact {
  const { step, pass, id } = node;
  if (!pass.stage && ((step.preconditions.length > 0 && !node.bypassesPreconditions) || hasReferencedPace(step))) {
    return { type: 'preconditions.started', node: id };
  }
  if (pass.result && (pass.stage?.is === 'attempted' || pass.stage?.is === 'checked')) {
    return afterAttempt(state, node, pass.result, now);
  }
  return { type: step.body.kind === 'task' ? 'round.started' : 'attempt.started', node: id };
}

function afterChildWaits(state: RunState, node: StepNode): Fact {
  if (node.pass.woken) return { type: 'attempt.started', node: node.id };
  if (!isInHandler(state, node)) return { type: 'step.suspended', node: node.id };
  const error = 'its child run was stopped at an approval gate: a handler cannot wait for a person';
  return ended(node, { status: 'failed', error });
}

function afterAttempt(state: RunState, node: StepNode, result: AttemptResult, now: number): Fact {
  const { step, pass, id } = node;
  if (result.outcome === 'waiting') return afterChildWaits(state, node);
  if (result.outcome === 'aborted' || result.outcome === 'skipped') {
    return ended(node, { status: result.outcome, error: result.error });
  }
  // A handler has one attempt, and its failure is never tolerated.
  if (node.graph === state.handlers) {
    return ended(node, isFailure(result) ? { status: 'failed', error: result.error } : { status: 'succeeded' });
  }
  if (result.outcome === 'timed-out') return conclude(node, result);

  if (result.outcome === 'failed' && step.retry && pass.stage?.is === 'attempted') {
    const pace = paceOf(node, 'retry', step.retry);
    const { exitCodes, backoff } = step.retry;
    if (pass.retries < (pace.limit ?? 0) && (exitCodes.length === 0 || exitCodes.includes(result.exitCode))) {
      return { type: 'step.paused', node: id, before: 'retry', until: now + pauseMs(pace, backoff, pass.retries) };
    }
  }

  const move = afterExecution(node, result);
  switch (move.is) {
    case 'check':
      return { type: 'check.started', node: id };
    case 'repeat':
      return { type: 'step.paused', node: id, before: 'repeat', until: now + move.pauseMs };
    case 'abort':
      return ended(node, { status: 'aborted' });
    case 'fail':
      return withLimit(conclude(node, { ...result, outcome: 'failed', error: move.error }), move);
    case 'end':
      return withLimit(conclude(node, result), move);
  }
}

function withLimit(fact: Fact, { limitReached }: { readonly limitReached?: boolean }): Fact {
  return limitReached && (fact.type === 'step.ended' || fact.type === 'round.started')
    ? { ...fact, limitReached }
    : fact;
}

function conclude(node: StepNode, result: AttemptResult): Fact {
  const { continueOn, approval } = node.step;
  if (!isFailure(result)) {
    if (approval) return { type: 'round.started', node: node.id };
    return ended(node, { status: result.outcome === 'partially_succeeded' ? result.outcome : 'succeeded' });
  }
  const tolerated = continueOn.failure || continueOn.exitCodes.includes(result.exitCode) || result.outputMatched;
  if (tolerated && continueOn.markSuccess && result.outcome !== 'timed-out') {
    return approval ? { type: 'round.started', node: node.id } : ended(node, { status: 'succeeded' });
  }
  return ended(node, { status: 'failed', error: result.error, tolerated: tolerated || undefined });
}

function ended(node: StepNode, ending: StepEnding): Fact {
  return { type: 'step.ended', node: node.id, ...ending };
}
