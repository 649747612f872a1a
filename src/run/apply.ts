import { applyAgentFact } from '../agent/apply.ts';
import { isAgentFact } from '../agent/facts.ts';
import { initialAgentState } from '../agent/state.ts';
import type { Workflow } from '../workflow/workflow.ts';
import { applyDecision } from './apply-decision.ts';
import { applyIntent, applyProgress, applyResult } from './apply-operation.ts';
import { applyRunFact } from './apply-run.ts';
import { applyStepFact } from './apply-step.ts';
import { applyDeadline } from './deadlines.ts';
import type { EventOf, RunEvent } from './events.ts';
import { buildGraph } from './graph.ts';
import { applyUsage, emptyLedger } from './ledger.ts';
import { applyPlacement } from './placement.ts';
import { selectOnly } from './select-only.ts';
import { agentOf, type RunState } from './state.ts';
import { addGraph } from './transitions.ts';

export function fold(workflow: Workflow, events: readonly RunEvent[]): RunState {
  const [first, ...rest] = events;
  if (first?.type !== 'run.created') throw new Error('the journal does not begin with run.created');
  const state = initialState(workflow, first);
  for (const event of rest) apply(state, event);
  return state;
}

/**
 * Folds one event into the state, in place: a copy for each event would make a step cost more the more steps there
 * are. The result depends on nothing but the state and the event.
 */
export function apply(state: RunState, event: RunEvent): void {
  state.position += 1;
  if (isAgentFact(event)) {
    // A decision that arrives after a stop is dropped.
    if (!state.halt) applyAgentFact(agentOf(state), event);
    return;
  }
  switch (event.type) {
    case 'preconditions.started':
    case 'attempt.started':
    case 'check.started':
    case 'round.started':
      applyIntent(state, event);
      break;
    case 'preconditions.ended':
    case 'attempt.ended':
    case 'check.ended':
    case 'round.opened':
    case 'round.failed':
      applyResult(state, event);
      break;
    case 'loop.opened':
    case 'loop.stopped':
    case 'fan-out.opened':
    case 'child.started':
    case 'step.chosen':
      applyProgress(state, event);
      break;
    case 'usage.recorded':
    case 'child.spent':
    case 'files.changed':
      applyUsage(state, event);
      break;
    case 'step.paused':
    case 'step.suspended':
    case 'step.ended':
    case 'child.decided':
      applyStepFact(state, event);
      break;
    case 'task.completed':
    case 'task.pushed-back':
    case 'task.rejected':
    case 'decision.refused':
      applyDecision(state, event);
      break;
    case 'round.reminded':
    case 'round.expired':
      applyDeadline(state, event);
      break;
    case 'run.handed-over':
    case 'run.bound':
    case 'child.bound':
    case 'child.queued':
    case 'run.moved':
      applyPlacement(state, event);
      break;
    default:
      applyRunFact(state, event);
  }
}

function initialState(workflow: Workflow, { origin, at }: EventOf<'run.created'>): RunState {
  const state: RunState = {
    workflow,
    origin,
    createdAt: at,
    position: 1,
    status: 'not_started',
    trigger: origin.trigger,
    selector: origin.selector,
    spentMs: 0,
    budget: workflow.budget,
    ledger: emptyLedger(),
    autoRetryCount: 0,
    steps: buildGraph(workflow.steps),
    handlers: buildGraph([]),
    nodes: new Map(),
    operations: new Map(),
    operationCount: 0,
    discardedOperations: 0,
    memories: [],
    agent: workflow.type === 'agent' ? initialAgentState(workflow.goals) : undefined,
    refusals: [],
    hasVariables: false,
    hasChildren: false,
    childInSlot: new Map(),
    resets: 0,
    roundCount: 0,
    ready: new Set(),
    due: new Set(),
    paused: new Set(),
    waiting: new Set(),
  };
  if (origin.only) selectOnly(state, origin.only);
  addGraph(state, state.steps);
  return state;
}
