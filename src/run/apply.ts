import { applyAgentFact } from '../director/apply.ts';
import { isAgentFact } from '../director/facts.ts';
import { initialAgentState } from '../director/state.ts';
import type { Workflow } from '../workflow/workflow.ts';
import { applyOutageFact } from './agent-waits.ts';
import { applyChildIntent, applyChildResult, noteNews } from './apply-child.ts';
import { applyIntent, applyProgress, applyResult } from './apply-operation.ts';
import { applyRunFact } from './apply-run.ts';
import { applyDecision, applyStepFact } from './apply-step.ts';
import { noChildren } from './children.ts';
import { applyDeadline } from './deadlines.ts';
import type { EventOf, RunEvent } from './events.ts';
import { buildGraph, withAncestors, withDescendants } from './graph.ts';
import { applyUsage, emptyLedger } from './ledger.ts';
import { applyMessage } from './messages.ts';
import { applyPlacement } from './placement.ts';
import { agentOf, DIRECTOR, type RunState } from './state.ts';
import { addGraph, setStatus } from './transitions.ts';
import { applyWorkspaceFact } from './workspace.ts';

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
    case 'drift-check.started':
    case 'snapshot.started':
    case 'workspace.started':
      applyIntent(state, event);
      break;
    case 'preconditions.ended':
    case 'attempt.ended':
    case 'check.ended':
    case 'round.opened':
    case 'round.failed':
    case 'drift-check.ended':
    case 'snapshot.ended':
    case 'workspace.ended':
      applyResult(state, event);
      break;
    case 'drive.started':
    case 'stop.started':
      applyChildIntent(state, event);
      break;
    case 'drive.ended':
    case 'stop.ended':
      applyChildResult(state, event);
      break;
    case 'child.changed':
      noteNews(state, event.child);
      break;
    case 'children.timed-out':
    case 'wait.started':
    case 'wait.ended':
    case 'loop.opened':
    case 'loop.stopped':
    case 'candidate.chosen':
    case 'fan-out.opened':
    case 'child.started':
    case 'step.chosen':
      applyProgress(state, event);
      break;
    case 'usage.recorded':
    case 'child.spent':
    case 'files.changed':
    case 'launch.reported':
      applyUsage(state, event);
      break;
    case 'step.paused':
    case 'step.suspended':
    case 'step.ended':
    case 'step.returned':
    case 'child.decided':
      applyStepFact(state, event);
      break;
    case 'task.completed':
    case 'task.pushed-back':
    case 'task.rejected':
    case 'decision.refused':
    case 'round.outdated':
      applyDecision(state, event);
      break;
    case 'workspace.created':
    case 'workspace.saved':
    case 'workspace.replaced':
    case 'workspace.forked':
    case 'lessons.written':
    case 'lessons.chosen':
    case 'landing.checked':
    case 'landing.prepared':
    case 'landing.ended':
    case 'pull-request.pushed':
    case 'pull-request.opened':
    case 'pull-request.changed':
      applyWorkspaceFact(state, event);
      break;
    case 'outage.began':
    case 'outage.ended':
    case 'outage.retried':
    case 'outage.skipped':
      applyOutageFact(state, event);
      break;
    case 'message.told':
    case 'inbox.opened':
    case 'messages.taken':
    case 'messages.returned':
      applyMessage(state, event);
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
    needsSetUp: true,
    steps: buildGraph(workflow.steps),
    handlers: buildGraph([]),
    lastHandlerCalls: new Map(),
    nodes: new Map(),
    operations: new Map(),
    operationCount: 0,
    discardedOperations: 0,
    memories: [],
    agent: workflow.type === 'agent' ? initialAgentState(workflow.goals) : undefined,
    refusals: [],
    returns: 0,
    bindings: new Map(),
    workingDirs: new Map(),
    hasVariables: false,
    children: noChildren(),
    decidedRuns: new Set(),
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

/** Limits a new run to some of its steps. They keep their order, also where only skipped steps join them. */
function selectOnly(state: RunState, ids: readonly string[]): void {
  const nodes = [...state.steps.nodes.values()];
  const selected = new Set(nodes.filter(({ id }) => ids.includes(id)));
  const before = withAncestors(selected);
  const after = withDescendants(selected);
  for (const node of nodes) {
    if (!selected.has(node)) node.isLeftOut = true;
    else if (state.agent && node.id !== DIRECTOR) node.chosen = { at: state.position };
    if (!before.has(node) || !after.has(node)) setStatus(state, node, 'skipped');
  }
}
