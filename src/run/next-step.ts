import { waitForAgent, waitForPullRequest } from './agent-waits.ts';
import { bindingsBefore } from './binding.ts';
import { afterCheckedAttempt, beforeAttempts } from './checks.ts';
import type { AttemptResult, Fact, StepEnding } from './events.ts';
import { isInHandler } from './handlers.ts';
import { restartOf } from './interruptions.ts';
import { returnOf } from './landing.ts';
import type { StepNode } from './node.ts';
import { afterExecution, isFailure } from './repeat.ts';
import { hasPolicyReference, pauseMs, resolvedPolicyOf } from './resolved-policy.ts';
import type { RunState } from './state.ts';
import { isHalted } from './transitions.ts';
import { describeUnavailable, unavailableAgentOf } from './unavailable-agent.ts';

/** The next fact for a node that is due, ready, or at the end of a pause. */
export function nextForStep(state: RunState, node: StepNode, now: number): Fact {
  const { stage } = node.pass;
  const restart = restartOf(state, node);
  if (stage?.is === 'concluded' && !restart) return ended(node, stage.ending);
  const refused = state.halt?.refused;
  // The budget refused this step. Its policies are ignored, or `mark_success` would keep a retry from redoing it.
  if (refused?.node === node.id && node.pass.result?.outcome !== 'succeeded') {
    return ended(node, { status: 'failed', error: refused.error });
  }
  const fact = restart ?? checkApprovals(state, node) ?? carryOn(state, node, now);
  // In a halted run, a step that has finished keeps its result, and one that would go on is aborted.
  return fact.type !== 'step.ended' && isHalted(state, node) ? ended(node, { status: 'aborted' }) : fact;
}

/** Before a step starts or resumes, checks that the approvals before it are still valid. */
function checkApprovals(state: RunState, node: StepNode): Fact | undefined {
  const stage = node.pass.stage?.is;
  if (stage !== undefined && stage !== 'suspended' && stage !== 'outdated') return undefined;
  const bindings = bindingsBefore(state, node);
  // Two tasks of an agent DAG follow each other, and must both be able to ask again.
  const outdated = state.bindings.has(node) ? undefined : bindings.find(({ standing }) => standing === 'outdated');
  if (outdated && stage !== 'outdated') return { type: 'step.suspended', node: node.id, heldBy: outdated.node.id };
  const isUnchecked = bindings.some(({ standing }) => standing === 'unchecked');
  return isUnchecked ? { type: 'drift-check.started', node: node.id } : undefined;
}

function carryOn(state: RunState, node: StepNode, now: number): Fact {
  const { step, pass, id } = node;
  if (pass.stage?.is === 'outdated') return { type: 'round.started', node: id, limitReached: pass.limitReached };
  if (!pass.stage && ((step.preconditions.length > 0 && !node.bypassesPreconditions) || hasPolicyReference(step))) {
    return { type: 'preconditions.started', node: id };
  }
  if (pass.result && (pass.stage?.is === 'attempted' || pass.stage?.is === 'checked')) {
    return afterAttempt(state, node, pass.result, now);
  }
  if (pass.stage?.is === 'suspended' && pass.outage?.isOfCritic) return { type: 'check.started', node: id };
  return beforeAttempts(node) ?? { type: step.body.kind === 'task' ? 'round.started' : 'attempt.started', node: id };
}

function afterChildWaits(state: RunState, node: StepNode): Fact {
  if (node.pass.woken) return { type: 'attempt.started', node: node.id };
  if (!isInHandler(state, node)) return { type: 'step.suspended', node: node.id };
  const agent = node.pass.result?.unavailableAgent;
  const error = agent
    ? `${describeUnavailable(agent)}, and a handler cannot wait for that`
    : 'its child run was stopped at an approval gate: a handler cannot wait for a person';
  return ended(node, { status: 'failed', error });
}

function afterAttempt(state: RunState, node: StepNode, result: AttemptResult, now: number): Fact {
  const { step, pass, id } = node;
  if (result.awaited) return waitForPullRequest(node, result.awaited, now);
  if (result.isRejected) return ended(node, { status: 'rejected', error: result.error });
  if (result.outcome === 'waiting') return afterChildWaits(state, node);
  if (result.outcome === 'aborted' || result.outcome === 'skipped') {
    return ended(node, { status: result.outcome, error: result.error });
  }
  // A handler has one attempt, and its failure is never tolerated.
  if (node.graph === state.handlers) {
    return ended(node, isFailure(result) ? { status: 'failed', error: result.error } : { status: 'succeeded' });
  }
  if (result.feedback !== undefined) return returnOf(state, node) ?? conclude(node, result);
  if (result.outcome === 'timed-out' || result.unresolved) return conclude(node, result);
  if (pass.stage?.is === 'checked' && pass.stage.unresolved) {
    // An attempt that failed is likely to be why the value is missing.
    const error = [result.error, pass.stage.error].filter(Boolean).join('; ');
    return conclude(node, { ...result, outcome: 'failed', error, unresolved: true });
  }

  const wait = waitForAgent(state, node, now);
  if (wait) return wait;
  const unavailable = unavailableAgentOf(node);
  if (result.outcome === 'failed' && step.retry && pass.stage?.is === 'attempted') {
    const resolved = resolvedPolicyOf(node, 'retry', step.retry);
    const { exitCodes, backoff } = step.retry;
    const left = (resolved.limit ?? 0) - pass.retries;
    if (left > 0 && (exitCodes.length === 0 || exitCodes.includes(result.exitCode))) {
      return { type: 'step.paused', node: id, before: 'retry', until: now + pauseMs(resolved, backoff, pass.retries) };
    }
  }
  if (unavailable && result.outcome === 'failed') return conclude(node, result);

  const move = step.checks ? afterCheckedAttempt(node, step.checks, result) : afterExecution(node, result);
  // A child run or loop whose coding agent was unavailable is still checked, but repeating it would not help.
  if (unavailable && (move.is === 'repeat' || ('limitReached' in move && move.limitReached))) {
    return conclude(node, { ...result, outcome: 'failed', error: describeUnavailable(unavailable) });
  }
  switch (move.is) {
    case 'check':
      return { type: 'check.started', node: id };
    case 'ask':
      return { type: 'round.started', node: id };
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

function withLimit(fact: Fact, { limitReached }: { readonly is: string; readonly limitReached?: boolean }): Fact {
  return limitReached && (fact.type === 'step.ended' || fact.type === 'round.started')
    ? { ...fact, limitReached }
    : fact;
}

/** What follows the last attempt of a step. */
export function conclude(node: StepNode, result: AttemptResult): Fact {
  const { continueOn, approval } = node.step;
  if (!isFailure(result)) {
    if (approval) return { type: 'round.started', node: node.id };
    return ended(node, { status: result.outcome === 'partially_succeeded' ? result.outcome : 'succeeded' });
  }
  const tolerated = continueOn.failure || continueOn.exitCodes.includes(result.exitCode) || result.outputMatched;
  const mayCountAsDone = result.outcome !== 'timed-out' && !result.unresolved && !unavailableAgentOf(node);
  if (tolerated && continueOn.markSuccess && mayCountAsDone) {
    return approval ? { type: 'round.started', node: node.id } : ended(node, { status: 'succeeded' });
  }
  return ended(node, { status: 'failed', error: result.error, tolerated: tolerated || undefined });
}

function ended(node: StepNode, ending: StepEnding): Fact {
  return { type: 'step.ended', node: node.id, ...ending };
}
