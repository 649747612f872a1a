import { releaseChildren } from './apply-child.ts';
import type { StepEnding } from './events.ts';
import { buildGraph } from './graph.ts';
import { freshPass, type Graph, type Loop, type StepNode, withEnclosing } from './node.ts';
import { checkReadiness } from './readiness.ts';
import type { RunState } from './state.ts';
import { isActive, isSettled, isSuccess, type StepStatus } from './status.ts';

/** The only way in which a node's status changes, so that the counts and sets that follow it stay true. */
export function setStatus(state: RunState, node: StepNode, status: StepStatus): void {
  const change = (holds: (status: StepStatus) => boolean): number => Number(holds(status)) - Number(holds(node.status));
  node.graph.tally.active += change(isActive);
  node.graph.tally.waiting += change((each) => each === 'waiting');
  node.graph.unsettled -= change(isSettled);
  node.status = status;
  removeFromWorkSets(state, node);
  if (status === 'waiting') state.waiting.add(node);
}

function removeFromWorkSets(state: RunState, node: StepNode): void {
  state.ready.delete(node);
  state.due.delete(node);
  state.paused.delete(node);
  state.waiting.delete(node);
}

export function settle(state: RunState, node: StepNode, ending: StepEnding, at: number): void {
  setStatus(state, node, ending.status);
  node.pass.stage = undefined;
  node.pass.endedAt = at;
  node.pass.settledAt = state.position;
  node.pass.error = ending.error;
  node.pass.tolerated = ending.tolerated;
  node.pass.limitReached ??= ending.limitReached;
  if (node.pass.published?.variables) state.hasVariables = true;
  releaseChildren(state, node);
  unbind(state, node, isSuccess(ending.status));
  if (mayGoOn(state, node)) for (const dependent of node.dependents) checkReadiness(state, dependent);
  const loop = node.graph.item?.loop;
  if (loop && node.graph.unsettled === 0) startItem(state, loop);
}

/** Drops the node's approval. Steps that waited for it to be given again resume if it was, and abort if not. */
function unbind(state: RunState, node: StepNode, isGivenAnew = false): void {
  if (!state.bindings.delete(node)) return;
  for (const held of [...state.waiting]) {
    const { stage, result } = held.pass;
    if (stage?.is !== 'suspended' || stage.heldBy !== node.id) continue;
    wake(state, held);
    const ending: StepEnding = {
      status: 'aborted',
      error: `the checkout changed, and "${node.id}" was not approved again`,
    };
    if (!isGivenAnew) held.pass.stage = { is: 'concluded', ending };
    else held.pass.stage = result && { is: 'suspended' };
  }
}

/** After a stop or a timeout, steps that never started stay so. A rejection reaches its dependents. */
function mayGoOn(state: RunState, node: StepNode): boolean {
  return !isHalted(state, node) || (state.halt?.cause === 'rejected' && node.status !== 'succeeded');
}

export function isHalted(state: RunState, node: StepNode): boolean {
  const around = withEnclosing(node);
  if (around.some((each) => each.graph.item?.loop.stopped)) return true;
  return state.halt !== undefined && around.at(-1)?.graph !== state.handlers;
}

export function addGraph(state: RunState, graph: Graph): void {
  for (const node of graph.nodes.values()) state.nodes.set(node.id, node);
  for (const node of graph.nodes.values()) checkReadiness(state, node);
}

/** Starts as many of the loop's items as may run at once. */
export function startItems(state: RunState, loop: Loop): void {
  const { body } = loop.owner.step;
  const count = body.kind === 'foreach' ? Math.min(body.maxConcurrent, loop.entries.length) : 0;
  for (let started = 0; started < count; started += 1) startItem(state, loop);
}

/** Starts the loop's next item, if it has one. */
function startItem(state: RunState, loop: Loop): void {
  const { body } = loop.owner.step;
  if (body.kind !== 'foreach' || loop.stopped || isHalted(state, loop.owner)) return;
  let graph = loop.toRedo?.shift();
  if (!graph && loop.items.length < loop.entries.length) {
    const index = loop.items.length;
    graph = buildGraph(body.bestOf ? body.steps.slice(index, index + 1) : body.steps, { loop, index });
    loop.items.push(graph);
  }
  if (graph) addGraph(state, graph);
}

/** Resumes a node, and the loops around it, after a person has decided something inside it. */
export function wake(state: RunState, node: StepNode): void {
  for (const each of withEnclosing(node)) {
    if (each.status === 'waiting' && each.pass.stage?.is === 'suspended') {
      setStatus(state, each, 'running');
      state.due.add(each);
    } else if (isActive(each.status)) {
      each.pass.woken = true;
    }
  }
}

/** Returns nodes to `not_started`. Whatever still runs for them is to be stopped, and its result ignored. */
export function reset(state: RunState, nodes: ReadonlySet<StepNode>): void {
  state.resets += 1;
  discardOperations(state, nodes);
  for (const node of nodes) unbind(state, node);
  for (const node of nodes) {
    releaseChildren(state, node);
    dropLoop(state, node);
    setStatus(state, node, 'not_started');
    node.pass = freshPass();
    node.ignores = undefined;
    node.bypassesPreconditions = undefined;
  }
}

/** Checks the dependencies of each unstarted node again, from the first. */
export function recheckReadiness(state: RunState, nodes: Iterable<StepNode>): void {
  for (const node of nodes) {
    if (node.status !== 'not_started') continue;
    removeFromWorkSets(state, node);
    node.cleared = 0;
    node.pass.stage = undefined;
    checkReadiness(state, node);
  }
}

/** Lifts the limit that a retry of single steps has set. After a round ends, any step of the workflow may run. */
export function widenSelection(state: RunState): void {
  if (!state.selection) return;
  state.selection = undefined;
  recheckReadiness(state, state.steps.nodes.values());
}

export function dropLoop(state: RunState, owner: StepNode): void {
  const body = new Set(owner.pass.loop?.items.flatMap((item) => [...item.nodes.values()]));
  if (body.size > 0) discardOperations(state, body);
  for (const node of body) {
    dropLoop(state, node);
    unbind(state, node);
    removeFromWorkSets(state, node);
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
