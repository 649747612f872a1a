import { freshPass, type StepNode } from './node.ts';
import { consider } from './readiness.ts';
import type { RunState } from './state.ts';
import { setStatus, unlist } from './transitions.ts';

/** Returns nodes to `not_started`. Whatever still runs for them is to be stopped, and its result ignored. */
export function reset(state: RunState, nodes: ReadonlySet<StepNode>): void {
  state.resets += 1;
  discardOperations(state, nodes);
  for (const node of nodes) {
    dropLoop(state, node);
    setStatus(state, node, 'not_started');
    node.pass = freshPass();
    node.ignores = undefined;
    node.bypassesPreconditions = undefined;
  }
}

/** Has every step of the graph that has not started hear its dependencies anew. */
export function reconsider(state: RunState, nodes: Iterable<StepNode>): void {
  for (const node of nodes) {
    if (node.status !== 'not_started') continue;
    unlist(state, node);
    node.cleared = 0;
    node.pass.stage = undefined;
    consider(state, node);
  }
}

/** What follows the end of a round is for the whole workflow to say, whichever steps the last retry was limited to. */
export function widenSelection(state: RunState): void {
  if (!state.selection) return;
  state.selection = undefined;
  reconsider(state, state.steps.nodes.values());
}

export function dropLoop(state: RunState, owner: StepNode): void {
  const body = new Set(owner.pass.loop?.items.flatMap((item) => [...item.nodes.values()]));
  if (body.size > 0) discardOperations(state, body);
  for (const node of body) {
    dropLoop(state, node);
    unlist(state, node);
    state.nodes.delete(node.id);
  }
  owner.pass.loop = undefined;
}

function discardOperations(state: RunState, nodes: ReadonlySet<StepNode>): void {
  for (const operation of state.operations.values()) {
    if (!operation.node || !nodes.has(operation.node) || operation.cancelled === 'discarded') continue;
    operation.cancelled = 'discarded';
    state.discardedOperations += 1;
  }
}
