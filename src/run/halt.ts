import type { Fact } from './events.ts';
import { type Loop, type StepNode, withEnclosing } from './node.ts';
import type { Halt, RunState } from './state.ts';
import { isHalted } from './transitions.ts';

/** A parent's stop of its child. Given again, as after a crash, it would cut short the handlers that clean up. */
export function stopOnce(child: RunState, signal?: string): Fact[] {
  return child.stoppedByParent ? [] : [{ type: 'run.stopped', signal, byParent: true }];
}

/** Lets no further step start, and has everything that runs, pauses or waits brought to an end. */
export function halt(state: RunState, reason: Halt): void {
  const earlier = state.halt;
  // A stop that arrives twice must not cut short the handlers that clean up after the first.
  if (earlier && reason.at - earlier.at < state.workflow.cleanUpSec * 1000) return;
  state.halt ??= reason;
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
