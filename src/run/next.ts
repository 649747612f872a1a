import { awaitsPerson, endedOutages, nextOutageEnd } from './agent-waits.ts';
import { type Binding, idleBindings, isTakingSnapshot, uncheckedBefore } from './binding.ts';
import { childWakeTime, hasUnwantedChildren, nextForChildren } from './children.ts';
import { nextDeadline, passedDeadlines } from './deadlines.ts';
import type { Fact } from './events.ts';
import { handlerFor, handlerKindFor, isInHandler } from './handlers.ts';
import { MAX_RESTARTS } from './interruptions.ts';
import { nextForStep } from './next-step.ts';
import type { StepNode } from './node.ts';
import { conclusionOf, isCutShort, withHandlerFailure } from './outcome.ts';
import { freeSlots } from './readiness.ts';
import { hasAutoRetriesLeft } from './retry.ts';
import { type Conclusion, DIRECTOR, type RunAttempt, type RunState } from './state.ts';
import { isSuccess } from './status.ts';
import { endedWaits, nextWaitEnd, runTimeout } from './waits.ts';
import { isTendingWorkspace, needsOpening, putAwayWorkspace } from './workspace.ts';

/**
 * The facts that follow from the state at this time. The caller applies them and asks again until there are none;
 * then nothing can happen before an operation ends, a person decides, or `wakeTime` comes.
 */
export function next(state: RunState, now: number): Fact[] {
  const { attempt } = state;
  if (state.status !== 'running' || !attempt) return [];
  if (now >= runTimeout(state)) return [{ type: 'run.timed-out' }];
  const passed = passedDeadlines(state, now);
  if (passed.length > 0) return passed;

  const outside = [...endedWaits(state, now), ...nextForChildren(state, now)];
  if (outside.length > 0) return outside;
  const resumed = endedOutages(state, now);
  if (resumed.length > 0) return resumed;

  const moves = nextForSteps(state, attempt, now);
  if (mustHoldSteps(state)) return moves.filter(({ type }) => type === 'step.ended');
  if (moves.length > 0) return moves;
  const isBusy =
    state.operations.size > 0 || state.paused.size > 0 || (attempt.phase === 'steps' && state.ready.size > 0);
  if (isBusy) return snapshotOf(idleBindings(state)) ?? [];
  const facts = nextPhase(state, attempt);
  return (
    (facts[0]?.type === 'run.ended' && snapshotOf([...state.bindings.values()])) ||
    (putAwayWorkspace(state, facts[0]) ?? facts)
  );
}

/** No step starts or goes on while something else may be reading or changing its files. */
function mustHoldSteps(state: RunState): boolean {
  return hasUnwantedChildren(state) || isTakingSnapshot(state) || isTendingWorkspace(state);
}

function snapshotOf(bindings: readonly Binding[]): Fact[] | undefined {
  const approvals = bindings.filter(({ needsSnapshot }) => needsSnapshot).map(({ node }) => node.id);
  return approvals.length > 0 ? [{ type: 'snapshot.started', approvals }] : undefined;
}

/** The earliest time at which `next` will return a fact without any new event. */
export function wakeTime(state: RunState): number {
  let earliest = Math.min(runTimeout(state), nextDeadline(state), nextWaitEnd(state), childWakeTime(state));
  earliest = Math.min(earliest, nextOutageEnd(state));
  if (mustHoldSteps(state)) return earliest;
  for (const { pass } of state.paused) if (pass.stage?.is === 'paused') earliest = Math.min(earliest, pass.stage.until);
  const isDelayed = state.attempt?.phase === 'steps' && state.ready.size > 0 && freeSlots(state) > 0;
  if (isDelayed && state.discardedOperations === 0) earliest = Math.min(earliest, nextLaunchTime(state));
  return earliest;
}

/** Whether a run that waits has something to do again. */
export function hasWork(state: RunState): boolean {
  if (state.ready.size > 0 || state.due.size > 0 || state.waiting.size === 0) return true;
  // Once the last person has decided, it has to come to rest again as `queued`.
  return state.status !== 'queued' && !awaitsPerson(state);
}

function nextForSteps(state: RunState, attempt: RunAttempt, now: number): Fact[] {
  // Operations that a push-back discarded must end before their steps start again.
  const mayStart = attempt.phase === 'steps' && state.discardedOperations === 0;
  const mayMove = (node: StepNode): boolean =>
    mayStart || isInHandler(state, node) || (attempt.phase === 'steps' && node.status !== 'not_started');
  const nodes = [...state.due].filter(mayMove);
  for (const node of state.paused) {
    if (node.pass.stage?.is === 'paused' && node.pass.stage.until <= now && !state.due.has(node)) nodes.push(node);
  }
  if (nodes.length === 0 && mayStart && now >= nextLaunchTime(state)) {
    const count = Math.min(freeSlots(state), state.workflow.delaySec > 0 ? 1 : state.ready.size);
    for (const node of state.ready) {
      if (nodes.length >= count) break;
      nodes.push(node);
    }
  }
  return nodes.map((node) => nextForStep(state, node, now));
}

function nextLaunchTime({ lastLaunchAt, workflow }: RunState): number {
  return lastLaunchAt === undefined || workflow.delaySec === 0 ? 0 : lastLaunchAt + workflow.delaySec * 1000;
}

function nextPhase(state: RunState, attempt: RunAttempt): Fact[] {
  const toSteps: Fact[] = [{ type: 'run.advanced', phase: 'steps' }];
  switch (attempt.phase) {
    case 'preconditions':
      if (needsOpening(state, MAX_RESTARTS)) return [{ type: 'workspace.started', purpose: 'open' }];
      if (attempt.workspaceError && !state.halt) return conclude(state, conclusionOf(state));
      if (state.halt || !state.needsSetUp) return toSteps;
      if (!attempt.preconditions && state.workflow.preconditions.length > 0) return [{ type: 'preconditions.started' }];
      if (attempt.preconditions && attempt.preconditions.verdict !== 'met') return conclude(state, conclusionOf(state));
      return handlerFor(state, 'init') ? [{ type: 'run.advanced', phase: 'init' }] : toSteps;
    case 'init':
      return isCutShort(state) && !state.halt ? conclude(state, conclusionOf(state)) : toSteps;
    case 'steps':
      return nextForDirector(state) ?? conclude(state, conclusionOf(state));
    case 'status-handler': {
      const conclusion = attempt.conclusion ?? conclusionOf(state);
      if (conclusion.status !== 'waiting') return finish(state, withHandlerFailure(state, conclusion));
      // A person, or the wait handler itself, may have decided meanwhile.
      return hasWork(state) ? toSteps : [{ type: 'run.ended', ...conclusion }];
    }
    case 'exit-handler':
      return [{ type: 'run.ended', ...withHandlerFailure(state, attempt.conclusion ?? conclusionOf(state)) }];
  }
}

/** In an agent DAG, the model goes on once nothing waits, and the steps that it never chose are skipped at the end. */
function nextForDirector(state: RunState): Fact[] | undefined {
  const director = state.workflow.type === 'agent' ? state.steps.nodes.get(DIRECTOR) : undefined;
  if (!director || state.halt || state.waiting.size > 0) return undefined;
  if (director.pass.stage?.is === 'suspended') return [{ type: 'attempt.started', node: DIRECTOR }];
  const unused = [...state.steps.nodes.values()].filter(({ status }) => status === 'not_started');
  return unused.length > 0 ? unused.map(({ id }) => ({ type: 'step.ended', node: id, status: 'skipped' })) : undefined;
}

function conclude(state: RunState, conclusion: Conclusion): Fact[] {
  if (conclusion.status === 'waiting' && !awaitsPerson(state)) return [{ type: 'run.ended', status: 'queued' }];
  // A handler or a parent run may publish the work, so the approvals are checked once more.
  const isFollowed = state.origin.parent ?? handlerFor(state, 'success') ?? handlerFor(state, 'exit');
  if (isSuccess(conclusion.status) && isFollowed && !state.halt && uncheckedBefore(state).length > 0)
    return [{ type: 'drift-check.started' }];
  const isWithheld = conclusion.status === 'failed' && hasAutoRetriesLeft(state);
  if (!isWithheld && handlerFor(state, handlerKindFor(conclusion.status))) {
    return [{ type: 'run.concluding', phase: 'status-handler', ...conclusion }];
  }
  return finish(state, conclusion);
}

function finish(state: RunState, conclusion: Conclusion): Fact[] {
  const callsExit = conclusion.status !== 'waiting' && handlerFor(state, 'exit');
  return [
    callsExit ? { type: 'run.concluding', phase: 'exit-handler', ...conclusion } : { type: 'run.ended', ...conclusion },
  ];
}
