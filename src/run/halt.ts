import { type Loop, type StepNode, withEnclosing } from './node.ts';
import type { Halt, RunState } from './state.ts';
import { isHalted } from './transitions.ts';

/** Stops further steps from starting, and winds down every step that is running, paused or waiting. */
export function halt(state: RunState, reason: Halt): void {
  const earlier = state.halt;
  // A stop that arrives twice must not cut short the handlers that clean up after the first.
  if (earlier && reason.at - earlier.at < state.workflow.cleanUpSec * 1000) return;
  state.halt = earlier ? { ...earlier, repeatedAt: state.position } : reason;
  for (const operation of state.operations.values()) {
    operation.cancelled ??= reason.cause === 'timed-out' ? 'timed-out' : 'stopped';
  }
  state.ready.clear();
  windDown(state, (node) => isHalted(state, node));
}

export function stopLoop(state: RunState, loop: Loop): void {
  loop.stopped = true;
  const isInside = (node: StepNode): boolean => withEnclosing(node).some((each) => each.graph.item?.loop === loop);
  for (const operation of state.operations.values()) {
    if (operation.node && isInside(operation.node)) operation.cancelled ??= 'stopped';
  }
  windDown(state, isInside);
}

function windDown(state: RunState, isAffected: (node: StepNode) => boolean): void {
  for (const node of state.due) if (node.status === 'not_started' && isAffected(node)) state.due.delete(node);
  for (const node of [...state.paused, ...state.waiting]) if (isAffected(node)) state.due.add(node);
}
