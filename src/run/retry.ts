import { applyAgentRetry } from '../agent/apply.ts';
import { Refusal } from '../values/failure.ts';
import { checkNewBudget } from './budget.ts';
import type { RetryRequest, Timed } from './events.ts';
import { ancestorsOf, withAncestors, withDescendants } from './graph.ts';
import type { StepNode } from './node.ts';
import { isCutShort } from './outcome.ts';
import { reconsider, reset } from './reset.ts';
import { DIRECTOR, isDirected, type RunState } from './state.ts';
import { isSuccess } from './status.ts';
import { wake } from './transitions.ts';

/** Throws unless the run, which no process is working on, may be retried in this way. */
export function checkRetry(state: RunState, request: RetryRequest): void {
  const { name, id } = state.origin;
  if (request.budget) checkNewBudget(state, request.budget);
  if (request.step === undefined) {
    if (state.status !== 'waiting') return;
    throw new Refusal(
      'conflict',
      `run ${name}:${id} is waiting on a human-task checkpoint; complete or resume it instead`,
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

/** A task or approval upstream that has not let the work through. One that its own conditions skipped asks nobody. */
export function undecidedGateBefore(node: StepNode, toRun: readonly StepNode[] = []): StepNode | undefined {
  return [...ancestorsOf(node)].find((ancestor) => !toRun.includes(ancestor) && isUndecidedGate(ancestor));
}

function isUndecidedGate({ step, status, pass }: StepNode): boolean {
  const isGate = step.body.kind === 'task' || step.approval !== undefined;
  return isGate && !isSuccess(status) && !(status === 'skipped' && pass.startedAt !== undefined);
}

/** The steps after a retried one disregard skipped dependencies, and must not disregard a gate along with them. */
function undecidedGateBeside(target: StepNode): StepNode | undefined {
  const members = withDescendants([target]);
  const disregarded = [...members]
    .flatMap(({ dependencies }) => dependencies)
    .filter((node) => !members.has(node) && node.status === 'skipped')
    .filter(({ step, isLeftOut }) => isLeftOut || !step.continueOn.skipped);
  return [...withAncestors(disregarded)].find(isUndecidedGate);
}

export function applyRetry(state: RunState, request: Timed<RetryRequest>): void {
  const target = request.step === undefined ? undefined : findStep(state, request.step);
  const members = target ? new Set(request.downstream ? withDescendants([target]) : [target]) : unfinished(state);
  for (const member of members) {
    // A child run that failed is carried on. One that succeeded is wanted anew, as are those of a repeat.
    const startsOver = member.status === 'succeeded' || member.step.repeat !== undefined;
    if (startsOver && !(request.intoChild && member === target)) member.generation += 1;
  }
  const kept = target && request.intoChild ? new Set(childrenOf(target)) : undefined;
  reset(state, members);
  if (state.agent && (!target || target.id === DIRECTOR)) applyAgentRetry(state.agent, request.at);
  state.selection = target && members;
  if (target) {
    target.pass.keptChildren = kept;
    for (const member of members) {
      member.ignores = member === target ? 'dependencies' : 'skipped-dependencies';
      member.isLeftOut = undefined;
      member.bypassesPreconditions = request.bypassPreconditions;
    }
    if (state.agent && target.id !== DIRECTOR) target.chosen = { ...target.chosen, at: state.position };
  }
  // Their children ended with the run, and only another attempt sets those going again.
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
  reconsider(state, state.steps.nodes.values());
}

function childrenOf({ pass }: StepNode): string[] {
  const body = pass.loop?.items.flatMap(({ nodes }) => [...nodes.values()]) ?? [];
  return [...(pass.keptChildren ?? []), ...pass.children.keys(), ...body.flatMap(childrenOf)];
}

function unfinished(state: RunState): Set<StepNode> {
  // In an agent DAG a failed step is something that the model has seen, or is about to. The director starts
  // again, and a step that it never chose was skipped only because the run ended.
  const isAgent = isDirected(state);
  const broken = [...state.steps.nodes.values()].filter(({ status, chosen }) =>
    isAgent
      ? chosen === undefined || status === 'aborted'
      : ['failed', 'aborted', 'rejected', 'retrying'].includes(status),
  );
  return withDescendants(broken);
}
