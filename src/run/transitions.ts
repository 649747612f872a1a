import type { StepEnding } from './events.ts';
import { buildGraph } from './graph.ts';
import { type Graph, type Loop, type StepNode, withEnclosing } from './node.ts';
import { consider } from './readiness.ts';
import type { RunState } from './state.ts';
import { isActive, isSettled, type StepStatus } from './status.ts';

/** The only way in which a node's status changes, so that the counts and sets that follow it stay true. */
export function setStatus(state: RunState, node: StepNode, status: StepStatus): void {
  const change = (holds: (status: StepStatus) => boolean): number => Number(holds(status)) - Number(holds(node.status));
  node.graph.tally.active += change(isActive);
  node.graph.tally.waiting += change((each) => each === 'waiting');
  node.graph.unsettled -= change(isSettled);
  node.status = status;
  unlist(state, node);
  if (status === 'waiting') state.waiting.add(node);
}

export function unlist(state: RunState, node: StepNode): void {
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
  if (mayGoOn(state, node)) for (const dependent of node.dependents) consider(state, dependent);
  const loop = node.graph.item?.loop;
  if (loop && node.graph.unsettled === 0) startItem(state, loop);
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
  for (const node of graph.nodes.values()) consider(state, node);
}

/** Starts the loop's next item, if it has one. */
export function startItem(state: RunState, loop: Loop): void {
  const { body } = loop.owner.step;
  if (body.kind !== 'foreach' || loop.items.length === loop.entries.length) return;
  if (loop.stopped || isHalted(state, loop.owner)) return;
  const graph = buildGraph(body.steps, { loop, index: loop.items.length });
  loop.items.push(graph);
  addGraph(state, graph);
}

/** A person has decided something inside the node, so its attempt can go on, and so can the loops around it. */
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
