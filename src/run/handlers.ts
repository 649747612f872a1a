import type { Step } from '../workflow/step.ts';
import type { HandlerSlot } from '../workflow/workflow.ts';
import { type StepNode, withEnclosing } from './node.ts';
import type { RunState } from './state.ts';
import type { RestingStatus } from './status.ts';

const statusSlots: Record<RestingStatus, HandlerSlot> = {
  succeeded: 'success',
  partially_succeeded: 'success',
  failed: 'failure',
  rejected: 'failure',
  aborted: 'abort',
  waiting: 'wait',
};

export function statusSlot(status: RestingStatus): HandlerSlot {
  return statusSlots[status];
}

export function handlerFor({ workflow, origin }: RunState, slot: HandlerSlot): Step | undefined {
  return origin.parent && workflow.baseHandlers.includes(slot) ? undefined : workflow.handlers[slot];
}

/** Whether it is a handler, or in the body of one. */
export function isInHandler(state: RunState, node: StepNode): boolean {
  return withEnclosing(node).at(-1)?.graph === state.handlers;
}

/** The handler's node, once it has been called in the present attempt of the run. */
export function calledHandler(state: RunState, slot: HandlerSlot): StepNode | undefined {
  const step = handlerFor(state, slot);
  return step && state.handlers.nodes.get(step.name);
}
