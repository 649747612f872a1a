import type { HandlerSlot } from '../workflow/workflow.ts';
import type { EventOf, RunLevelFact, Timed } from './events.ts';
import { buildGraph } from './graph.ts';
import { halt } from './halt.ts';
import { handlerFor, statusSlot } from './handlers.ts';
import { dropLoop } from './reset.ts';
import { applyRetry } from './retry.ts';
import type { RunState } from './state.ts';
import { isFinished } from './status.ts';
import { setStatus } from './transitions.ts';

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
      break;
    case 'run.retried':
      applyRetry(state, event);
      state.autoRetryCount += Number(event.automatic === true);
      state.retryLapsed = undefined;
      state.endedWithParent = undefined;
      state.stoppedByParent = undefined;
      break;
    case 'run.retry-lapsed':
      state.retryLapsed = true;
      break;
    case 'run.stopped':
      halt(state, { cause: 'stopped', at: event.at, signal: event.signal });
      state.stoppedByParent ??= event.byParent;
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
      break;
    case 'run.concluding':
      if (state.attempt) {
        Object.assign(state.attempt, { phase: event.phase, conclusion: { status: event.status, error: event.error } });
      }
      callHandler(state, event.phase === 'exit-handler' ? 'exit' : statusSlot(event.status));
      break;
    case 'run.ended':
      if (state.status === 'running' && state.attempt) state.spentMs += event.at - state.attempt.startedAt;
      Object.assign(state, { status: event.status, error: event.error, endedAt: event.at, held: undefined });
      state.endedWithParent = event.withParent;
      if (isFinished(event.status)) suspendWoken(state);
      break;
  }
}

/** A run can end before the steps that a decision woke have gone on. */
function suspendWoken(state: RunState): void {
  for (const node of state.due) if (node.pass.stage?.is === 'suspended') setStatus(state, node, 'waiting');
}

function claim(state: RunState, event: EventOf<'run.claimed'>): void {
  if (state.status === 'running' && state.attempt) {
    state.attempt.keepers.push(event.keeper);
    for (const operation of state.operations.values()) {
      operation.keepers.push(event.keeper);
      if (event.home !== state.attempt.home) operation.wasElsewhere = true;
    }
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
  for (const handler of state.handlers.nodes.values()) {
    dropLoop(state, handler);
    state.nodes.delete(handler.id);
  }
  state.handlers = buildGraph([]);
}

function callHandler(state: RunState, slot: HandlerSlot): void {
  const step = handlerFor(state, slot);
  const built = step && buildGraph([step]).nodes.get(step.name);
  if (!built) return;
  // The id keeps a handler apart from a step of the same name.
  const id = state.steps.nodes.has(built.id) ? `handler_on/${built.id}` : built.id;
  const node = { ...built, id, graph: state.handlers, generation: state.position };
  state.handlers.nodes.set(step.name, node);
  state.handlers.unsettled += 1;
  state.nodes.set(id, node);
  state.due.add(node);
}
