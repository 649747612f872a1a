import type { HandlerKind } from '../workflow/workflow.ts';
import { holdsApprovedChange } from './binding.ts';
import type { EventOf, RunLevelFact, Timed } from './events.ts';
import { buildGraph } from './graph.ts';
import { halt } from './halt.ts';
import { handlerFor, handlerKindFor } from './handlers.ts';
import { applyRetry } from './retry.ts';
import type { RunState } from './state.ts';
import { isFinished } from './status.ts';
import { dropLoop, setStatus } from './transitions.ts';

export function applyRunFact(state: RunState, event: Timed<RunLevelFact>): void {
  switch (event.type) {
    case 'run.created':
      throw new Error('a run was created twice');
    case 'run.queued':
      Object.assign(state, { status: 'queued', queuedAt: event.at, error: undefined, endedAt: undefined });
      state.skipsLimit = undefined;
      break;
    case 'run.held':
      state.held = event.reason;
      break;
    case 'run.claimed':
      claim(state, event);
      if (event.trace) state.trace ??= event.trace;
      if (event.workingDir) state.workingDirs.set(event.workingDir, event.filesystem);
      break;
    case 'run.retried':
      if (isFinished(state.status) && !event.automatic) state.manualRetries = (state.manualRetries ?? 0) + 1;
      state.needsSetUp = isFinished(state.status) && state.waiting.size === 0 && !holdsApprovedChange(state);
      applyRetry(state, event);
      state.autoRetryCount += Number(event.automatic === true);
      if (!event.automatic) state.returns = 0;
      state.retryLapsed = undefined;
      state.endedWithParent = undefined;
      state.parentStop = undefined;
      break;
    case 'run.retry-lapsed':
      state.retryLapsed = true;
      break;
    case 'run.stopped':
      halt(state, { cause: 'stopped', at: event.at, signal: event.signal });
      state.parentStop = event.byParent ? 'any' : (event.parentOperation ?? state.parentStop);
      break;
    case 'run.parked':
      state.parked = { position: state.position, until: event.until };
      break;
    case 'run.timed-out':
      halt(state, { cause: 'timed-out', at: event.at });
      break;
    case 'run.over-budget':
      if (!state.halt) halt(state, { cause: 'over-budget', at: event.at, refused: event });
      break;
    case 'run.advanced':
      if (state.attempt) Object.assign(state.attempt, { phase: event.phase, conclusion: undefined });
      if (event.phase === 'init') callHandler(state, 'init');
      else state.needsSetUp = false;
      break;
    case 'run.concluding':
      if (state.attempt) {
        Object.assign(state.attempt, { phase: event.phase, conclusion: { status: event.status, error: event.error } });
      }
      callHandler(state, event.phase === 'exit-handler' ? 'exit' : handlerKindFor(event.status));
      break;
    case 'run.ended':
      if (state.status === 'running' && state.attempt) state.spentMs += event.at - state.attempt.startedAt;
      Object.assign(state, { status: event.status, error: event.error, endedAt: event.at, held: undefined });
      state.endedWithParent = event.withParent;
      if (event.status === 'queued') state.queuedAt = event.at;
      if (isFinished(event.status)) putBackWoken(state);
      break;
  }
}

/** A run can end before the steps that a decision woke have resumed. They must not be left as `running`. */
function putBackWoken(state: RunState): void {
  for (const node of state.due) {
    if (node.pass.stage?.is === 'suspended') setStatus(state, node, 'waiting');
    if (node.pass.stage?.is === 'outdated') setStatus(state, node, 'aborted');
  }
}

function claim(state: RunState, event: EventOf<'run.claimed'>): void {
  if (state.status === 'running' && state.attempt) {
    state.attempt.keepers.push(event.keeper);
    for (const operation of state.operations.values()) {
      // A parked run had no command under way, so there is none to adopt.
      if (state.parked) Object.assign(operation, { keepers: [], wasElsewhere: undefined, wasParked: true });
      else if (event.home !== state.attempt.home) operation.wasElsewhere = true;
      operation.keepers.push(event.keeper);
    }
    state.parked = undefined;
    Object.assign(state.attempt, { home: event.home, filesystem: event.filesystem, worker: event.worker });
    state.held = undefined;
    return;
  }
  Object.assign(state, { status: 'running', error: undefined, held: undefined, endedAt: undefined });
  state.startedAt ??= event.at;
  state.attempt = {
    id: event.attemptId,
    startedAt: event.at,
    keepers: [event.keeper],
    home: event.home,
    filesystem: event.filesystem,
    worker: event.worker,
    phase: 'preconditions',
  };
  for (const binding of state.bindings.values()) if (binding.standing === 'holds') binding.standing = 'unchecked';
  for (const handler of state.handlers.nodes.values()) {
    dropLoop(state, handler);
    state.nodes.delete(handler.id);
  }
  state.handlers = buildGraph([]);
}

function callHandler(state: RunState, kind: HandlerKind): void {
  const step = handlerFor(state, kind);
  const built = step && buildGraph([step]).nodes.get(step.name);
  if (!built) return;
  // The id keeps a handler apart from a step of the same name.
  const id = state.steps.nodes.has(built.id) ? `handler_on/${built.id}` : built.id;
  const { attempts, spend } = state.lastHandlerCalls.get(step.name) ?? built;
  const node = { ...built, id, graph: state.handlers, generation: state.position, attempts, spend };
  state.lastHandlerCalls.set(step.name, node);
  state.handlers.nodes.set(step.name, node);
  state.handlers.unsettled += 1;
  state.nodes.set(id, node);
  state.due.add(node);
}
