import type { Step } from '../workflow/step.ts';
import type { HandlerKind } from '../workflow/workflow.ts';
import { type StepNode, withEnclosing } from './node.ts';
import type { Conclusion, RunState } from './state.ts';

const handlerKinds: Record<Conclusion['status'], HandlerKind> = {
  succeeded: 'success',
  partially_succeeded: 'success',
  failed: 'failure',
  rejected: 'failure',
  aborted: 'abort',
  waiting: 'wait',
};

export function handlerKindFor(status: Conclusion['status']): HandlerKind {
  return handlerKinds[status];
}

export function handlerFor({ workflow, origin }: RunState, kind: HandlerKind): Step | undefined {
  return origin.parent && workflow.baseHandlers.includes(kind) ? undefined : workflow.handlers[kind];
}

/** Whether it is a handler, or in the body of one. */
export function isInHandler(state: RunState, node: StepNode): boolean {
  return withEnclosing(node).at(-1)?.graph === state.handlers;
}

/** The handler's node, once it has been called in the present attempt of the run. */
export function calledHandler(state: RunState, kind: HandlerKind): StepNode | undefined {
  const step = handlerFor(state, kind);
  return step && state.handlers.nodes.get(step.name);
}
