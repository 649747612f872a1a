import type { AttemptRecord, ChildLink, StepNode } from '../node.ts';
import { asksForMore } from '../repeat.ts';
import type { RunState } from '../state.ts';
import { isActive, isSettled } from '../status.ts';

// The history of a step's attempts, with the children and loop items of each. It outlasts resets.

export const attemptStatuses = [
  'running',
  'succeeded',
  'partially_succeeded',
  'skipped',
  'failed',
  'timed-out',
  'aborted',
  'waiting',
  'check-failed',
  'unchecked',
  'repeated',
] as const;
type AttemptStatus = (typeof attemptStatuses)[number];

/** The attempt's outcome, except that one which exited with 0 but did not end its repeat loop is no success. */
export function attemptStatus(node: StepNode, record: AttemptRecord): AttemptStatus {
  const { result, check } = record;
  const policy = node.step.repeat;
  if (!result) return 'running';
  if (result.outcome !== 'succeeded' || !(policy ?? node.step.checks) || check?.passed) return result.outcome;
  if (check) return policy?.mode !== 'while' || check.error ? 'check-failed' : 'repeated';
  if (!policy || policy.condition)
    return isActive(node.status) && record === node.attempts.at(-1) ? 'running' : 'unchecked';
  // `while` with no test of its own means "this many times", so each of them is a success.
  const hasTest = policy.mode === 'until' || policy.exitCodes.length > 0;
  return hasTest && asksForMore(policy, result) ? 'repeated' : 'succeeded';
}

interface CalledChild extends ChildLink {
  /** The number of a later attempt that retried the same child. The child's status then belongs to that attempt. */
  readonly carriedOnBy?: number;
}

/** The child runs of an attempt. An attempt that resumed after a wait shares them with the ones that waited. */
export function childrenOfAttempt({ attempts }: StepNode, record: AttemptRecord): CalledChild[] {
  const goesOn = (index: number): boolean =>
    attempts[index]?.result?.outcome === 'waiting' && attempts[index].logs === attempts[index + 1]?.logs;
  let first = attempts.indexOf(record);
  let last = first;
  while (goesOn(first - 1)) first -= 1;
  while (goesOn(last)) last += 1;
  const links = attempts.slice(first, last + 1).flatMap(({ children = [] }) => children);
  const called = new Map<string, CalledChild>(links.map((link) => [link.id, link]));
  for (const [index, { children = [] }] of attempts.entries()) {
    for (const link of index > last ? children : []) {
      if (called.has(link.id)) called.set(link.id, { ...link, carriedOnBy: index + 1 });
    }
  }
  return [...called.values()];
}

/** A step of a `foreach` item, as it stood when an attempt of the loop ended. */
interface ItemStep {
  readonly node: StepNode;
  readonly status: StepNode['status'] | AttemptStatus;
  /** The number of the step's attempt at that time. Absent if that is still its latest. */
  readonly attempt?: number;
}

export function itemsOfAttempt(
  state: RunState,
  owner: StepNode,
  record: AttemptRecord,
): { readonly key: string; readonly steps: ItemStep[] }[] {
  const { entries = [], items = [] } = record.loop ?? {};
  const until = owner.attempts[owner.attempts.indexOf(record) + 1]?.operation ?? Number.POSITIVE_INFINITY;
  const asItStood = (node: StepNode): ItemStep => {
    const index = node.attempts.findLastIndex(({ operation }) => operation < until);
    if (index === node.attempts.length - 1) return { node, status: asLeft(state, node).status };
    const then = node.attempts[index];
    return then ? { node, status: attemptStatus(node, then), attempt: index + 1 } : { node, status: 'not_started' };
  };
  return entries.map(({ key }, index) => ({ key, steps: [...(items[index]?.nodes.values() ?? [])].map(asItStood) }));
}

/** A loop that starts afresh drops its body steps, and a new attempt of the run drops its handlers. */
function isDropped(state: RunState, node: StepNode): boolean {
  return state.nodes.get(node.id)?.graph !== node.graph;
}

/** The node as it should be shown: one that was dropped while it ran or waited counts as aborted. */
export function asLeft(state: RunState, node: StepNode): StepNode {
  const wasUnderway = !isSettled(node.status) && node.status !== 'not_started';
  return wasUnderway && isDropped(state, node) ? { ...node, status: 'aborted' } : node;
}

/** The id by which the API names a node. A dropped body step gets `@<first operation>`, or no id if it never ran. */
export function publicId(state: RunState, node: StepNode): string | undefined {
  if (!node.graph.item || !isDropped(state, node)) return node.id;
  return node.attempts[0] && `${node.id}@${node.attempts[0].operation}`;
}

/** The handlers that ran in an earlier attempt of the run, and that the present one has not called. */
export function earlierHandlers(state: RunState): StepNode[] {
  const dropped = [...state.lastHandlerCalls.values()].filter((node) => isDropped(state, node));
  return dropped.filter(({ attempts }) => attempts.length > 0).map((node) => asLeft(state, node));
}

/** Every node that the run has or has had, each followed by those of its loops. */
export function everyNode({ steps, lastHandlerCalls }: RunState): StepNode[] {
  return [...steps.nodes.values(), ...lastHandlerCalls.values()].flatMap(withBodies);
}

function withBodies(node: StepNode): StepNode[] {
  const items = [...new Set(node.attempts.map(({ loop }) => loop))].flatMap((loop) => loop?.items ?? []);
  return [node, ...items.flatMap(({ nodes }) => [...nodes.values()].flatMap(withBodies))];
}
