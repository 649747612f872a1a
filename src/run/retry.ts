import { applyAgentRetry } from '../director/apply.ts';
import { Refusal } from '../values/failure.ts';
import { runLabel } from '../workflow/full-name.ts';
import { restart } from './apply-child.ts';
import { checkNewBudget } from './budget.ts';
import { childOf } from './children.ts';
import type { EventOf, Fact, RetryRequest } from './events.ts';
import { ancestorsOf, withAncestors, withDescendants } from './graph.ts';
import type { StepNode } from './node.ts';
import { isCutShort, shortfallOfRun } from './outcome.ts';
import { childrenOf, isBroken, redo, reviewsOf, stepsToRedo } from './redo.ts';
import { pauseMs } from './resolved-policy.ts';
import { DIRECTOR, isDirected, type RunState } from './state.ts';
import { isFinished, isSuccess } from './status.ts';
import { recheckReadiness, reset, wake } from './transitions.ts';

/** Throws unless the run, which no process is working on, may be retried in this way. */
export function checkRetry(state: RunState, request: RetryRequest): void {
  const { name, id } = state.origin;
  if (request.budget) checkNewBudget(state, request.budget);
  if (request.step === undefined) {
    if (!hasWorkToRedo(state)) {
      const why = isDirected(state) ? 'its agent has finished' : 'no step of it is failed or undone';
      throw new Refusal('conflict', `run ${runLabel({ name, id })} has nothing to retry: ${why}`);
    }
    if (state.status !== 'waiting') return;
    throw new Refusal(
      'conflict',
      `run ${runLabel({ name, id })} is waiting on a human-task checkpoint; complete or resume it instead`,
    );
  }
  const node = findStep(state, request.step);
  if (node.step.body.kind === 'task') {
    throw new Refusal('invalid', `human task step "${request.step}" cannot be retried directly`);
  }
  if (request.intoChild && !childrenOf(node).includes(request.intoChild)) {
    throw new Refusal(
      'conflict',
      `step "${node.id}" has been reset since it started child run ${request.intoChild}; retry its latest child, or the step`,
    );
  }
  const gate = undecidedGateBefore(node);
  if (gate) {
    throw new Refusal('conflict', `step "${node.id}" comes after "${gate.id}", which no person has completed`);
  }
  const beside = request.downstream && undecidedGateBeside(node);
  if (beside) {
    throw new Refusal(
      'conflict',
      `a step after "${node.id}" also comes after "${beside.id}", which no person has completed`,
    );
  }
}

export function findStep(state: RunState, nameOrId: string): StepNode {
  const { nodes } = state.steps;
  const node = nodes.get(nameOrId) ?? [...nodes.values()].find(({ step }) => step.id === nameOrId);
  if (node) return node;
  throw new Refusal('not-found', `step "${nameOrId}" not found; the steps are ${[...nodes.keys()].join(', ')}`);
}

/** An upstream task or gate that has not been approved. One skipped by its own preconditions does not count. */
export function undecidedGateBefore(node: StepNode, toRun: readonly StepNode[] = []): StepNode | undefined {
  return [...ancestorsOf(node)].find((ancestor) => !toRun.includes(ancestor) && isUndecidedGate(ancestor));
}

function isUndecidedGate({ step, status, pass }: StepNode): boolean {
  const isGate = step.body.kind === 'task' || step.approval !== undefined;
  return isGate && !isSuccess(status) && !(status === 'skipped' && pass.startedAt !== undefined);
}

/** Steps after a retried one ignore skipped dependencies. Finds an undecided gate that this would bypass. */
function undecidedGateBeside(target: StepNode): StepNode | undefined {
  const members = withDescendants([target]);
  const disregarded = [...members]
    .flatMap(({ dependencies }) => dependencies)
    .filter((node) => !members.has(node) && node.status === 'skipped')
    .filter(({ step, isLeftOut }) => isLeftOut || !step.continueOn.skipped);
  return [...withAncestors(disregarded)].find(isUndecidedGate);
}

export function retryFact(request: Omit<EventOf<'run.retried'>, 'type' | 'at' | 'rules'> = {}): Fact {
  return { type: 'run.retried', ...request, rules: 2 };
}

/** Whether a step that calls this child run again gives it another attempt. Otherwise it takes the child's result. */
export function isRetriedByCaller(child: RunState): boolean {
  return isFinished(child.status) && (!isSuccess(child.status) || shortfallOfRun(child) !== undefined);
}

export function applyRetry(state: RunState, request: EventOf<'run.retried'>): void {
  const target = request.step === undefined ? undefined : findStep(state, request.step);
  const asked = target
    ? new Set(request.downstream ? withDescendants([target]) : [target])
    : unfinished(state, request);
  const members = target && request.rules ? new Set([...asked, ...reviewsOf(target)]) : asked;
  const kept = target && request.intoChild ? new Set(childrenOf(target)) : undefined;
  if (request.rules) redo(state, members, request);
  else resetWhole(state, members, request.intoChild ? target : undefined);
  if (request.intoChild) restart(state, childOf(state, request.intoChild));
  if (state.agent && (!target || target.id === DIRECTOR)) applyAgentRetry(state.agent, request.at);
  state.selection = target && members;
  if (target) {
    target.pass.keptChildren = kept;
    for (const member of asked) {
      member.ignores = member === target ? 'dependencies' : 'skipped-dependencies';
      member.isLeftOut = undefined;
      member.bypassesPreconditions = request.bypassPreconditions;
    }
    if (state.agent && target.id !== DIRECTOR) target.chosen = { ...target.chosen, at: state.position };
  }
  // The children of waiting steps ended with the run, and only a new attempt of each step retries them.
  if (isCutShort(state) || state.endedWithParent) for (const node of [...state.waiting]) wake(state, node);
  state.status = 'not_started';
  state.halt = undefined;
  if (request.budget) {
    const { tokens = state.budget?.tokens, usd = state.budget?.usd } = request.budget;
    state.budget = { tokens, usd };
    state.ledger.atLastRaise = state.ledger.total;
  }
  state.spentMs = 0;
  state.trigger = 'retry';
  recheckReadiness(state, state.steps.nodes.values());
}

/** What a retry did in 0.1.0. `holder` is the step that carries on a retried child. */
function resetWhole(state: RunState, members: ReadonlySet<StepNode>, holder?: StepNode): void {
  for (const member of members) {
    if ((member.status === 'succeeded' || member.step.repeat) && member !== holder) member.generation += 1;
  }
  reset(state, members);
}

function unfinished(state: RunState, { rules }: Pick<EventOf<'run.retried'>, 'rules'>): Set<StepNode> {
  const nodes = [...state.steps.nodes.values()];
  // In an agent DAG a failed step is something that the model has seen, or is about to. The director starts
  // again, and a step that it never chose was skipped only because the run ended.
  if (isDirected(state)) return new Set(nodes.filter(({ status, chosen }) => !chosen || status === 'aborted'));
  return withDescendants(rules ? stepsToRedo(state.steps) : nodes.filter(isBroken));
}

/** A run that did not succeed always has something to do again, if only a handler. */
function hasWorkToRedo(state: RunState): boolean {
  if (!isSuccess(state.status)) return true;
  const hasFailedHandler = [...state.handlers.nodes.values()].some(isBroken);
  if (hasFailedHandler || isDirected(state)) return hasFailedHandler;
  return stepsToRedo(state.steps).length > 0 || state.steps.unsettled > 0;
}

/** Whether the root `retry_policy` would give the run another attempt if this one failed. */
export function hasAutoRetriesLeft({ workflow, origin, halt, autoRetryCount, retryLapsed }: RunState): boolean {
  if (origin.parent || halt?.cause === 'stopped' || halt?.cause === 'over-budget' || retryLapsed) return false;
  return autoRetryCount < (workflow.retry?.limit ?? 0);
}

/** Whether the run has failed and its root `retry_policy` will retry it. */
export function willRetryAutomatically(state: RunState): boolean {
  return state.status === 'failed' && hasAutoRetriesLeft(state);
}

export function autoRetryTime(state: RunState): number | undefined {
  const { retry } = state.workflow;
  if (!retry || state.endedAt === undefined || !willRetryAutomatically(state)) return undefined;
  return state.endedAt + pauseMs(retry, retry.backoff, state.autoRetryCount);
}

/** A retry that is overdue by more than `windowMs` is given up: a scheduler's start must not revive old failures. */
export function dueAutoRetry(state: RunState, now: number, windowMs: number): Fact[] {
  const at = autoRetryTime(state);
  if (at === undefined || now < at) return [];
  if (now - at > windowMs) return [{ type: 'run.retry-lapsed' }];
  return [retryFact({ automatic: true }), { type: 'run.queued' }];
}
