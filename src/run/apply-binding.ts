import { type Binding, bindingsBefore, fingerprint, followersOf, follows, uncheckedBefore } from './binding.ts';
import type { BoundTree, EventOf, RemoteDrift } from './events.ts';
import { isInHandler } from './handlers.ts';
import { isReviewed, type OutdatedApproval, type StepNode, withEnclosing } from './node.ts';
import { isSameCheckout } from './shared-trees.ts';
import type { Operation, RunState } from './state.ts';
import { isSettled } from './status.ts';
import { recheckReadiness, reset, setStatus, wake, widenSelection } from './transitions.ts';
import { WORKSPACE } from './workspace.ts';

export function bind(state: RunState, node: StepNode, trees: readonly BoundTree[], approvedAt: number): void {
  if (trees.length === 0) return;
  state.bindings.set(node, { node, approvedAt, trees, followers: followersOf(state, node), standing: 'unchecked' });
}

/** The node starts work, so the approvals before it count as used, and need a snapshot of what it changes. */
export function noteWork(state: RunState, node: StepNode): void {
  for (const binding of state.bindings.values()) {
    if (isInHandler(state, node) ? binding.standing !== 'holds' : !follows(node, binding)) continue;
    if (binding.standing === 'outdated') continue;
    Object.assign(binding, { standing: 'holds', isUsed: true, needsSnapshot: true });
  }
}

/**
 * The run has put other files in the workspace for this node, by a choice, a rebase or going back to a round. They
 * count as its work, and so outdate no approval before it, such as a plan's.
 */
export function noteReplacedFiles(state: RunState, node: StepNode): void {
  const tree = state.workspace?.snapshot.tree;
  const asLeft = (bound: BoundTree): BoundTree => ({
    ...bound,
    left: tree === bound.tree ? undefined : fingerprint({ checkout: WORKSPACE, tree, paths: [] }),
  });
  for (const binding of bindingsBefore(state, node))
    binding.trees = binding.trees.map((bound) => (bound.checkout === WORKSPACE ? asLeft(bound) : bound));
}

/**
 * The node opens a review of these directories. For the steps after it, that review replaces earlier approvals whose
 * checkouts have been worked on since, so that an edit does not send the run back past finished work.
 */
export function supersede(state: RunState, node: StepNode, dirs: readonly string[]): void {
  const isCovered = ({ checkout }: BoundTree): boolean => dirs.some((dir) => `${dir}/`.startsWith(`${checkout}/`));
  const earlier = [...state.bindings.values()].filter(
    (binding) =>
      binding.standing !== 'outdated' &&
      (((binding.isUsed || wasStuck(binding.node)) && follows(node, binding)) || areInOtherItems(node, binding.node)) &&
      binding.trees.every(isCovered),
  );
  if (earlier.length === 0) return;
  const covered = [...withEnclosing(node), ...followersOf(state, node)];
  for (const binding of earlier) {
    binding.isSuperseded = true;
    for (const each of covered) binding.followers.delete(each);
    if (binding.followers.size === 0) state.bindings.delete(binding.node);
  }
}

/** Completing a stuck step only lets the work go on to its review, so a later edit is that review's to show. */
function wasStuck({ step }: StepNode): boolean {
  return step.checks?.asksWhenStuck === true && !step.approval;
}

function areInOtherItems(a: StepNode, b: StepNode): boolean {
  return withEnclosing(a).some(({ graph }) =>
    withEnclosing(b).some((other) => graph.item && other.graph !== graph && other.graph.item?.loop === graph.item.loop),
  );
}

export function applyDriftCheck(state: RunState, operation: Operation, event: EventOf<'drift-check.ended'>): void {
  // Marked as due first, because reopening an approval below may reset the node.
  if (operation.node) state.due.add(operation.node);
  if (operation.cancelled) return;
  for (const binding of uncheckedBefore(state, operation.node)) {
    // Reopening an earlier approval in this loop may have dropped this one.
    if (state.bindings.get(binding.node) !== binding) continue;
    const finding = event.findings.find(({ node }) => node === binding.node.id);
    const reason = event.error ?? finding?.reason;
    if (reason !== undefined) outdate(state, binding, { reason, at: event.at }, finding?.children);
    else if (finding) binding.standing = 'holds';
  }
}

export function applyRemoteDrift(state: RunState, caller: StepNode, drift: RemoteDrift, at: number): void {
  for (const binding of bindingsBefore(state, caller)) {
    const tree = binding.trees.find((each) => isSameCheckout(each, drift));
    if (!tree || binding.standing === 'outdated' || state.bindings.get(binding.node) !== binding) continue;
    const { reason, cause } = drift;
    outdate(state, binding, { reason, at, ...(cause && { cause }) }, tree.child ? [tree.child] : undefined);
  }
}

function outdate(state: RunState, binding: Binding, outdating: OutdatedApproval, children?: readonly string[]): void {
  binding.standing = 'outdated';
  reopen(state, binding.node, outdating, children);
}

/** A change made after the snapshot is not the followers' work, so the next follower checks for drift first. */
export function beginSnapshot(state: RunState, approvals: readonly string[]): void {
  for (const binding of state.bindings.values()) {
    if (!approvals.includes(binding.node.id)) continue;
    binding.needsSnapshot = undefined;
    if (binding.standing === 'holds' && state.steps.unsettled > 0) binding.standing = 'unchecked';
  }
}

export function applySnapshot(state: RunState, { left }: EventOf<'snapshot.ended'>): void {
  for (const { node, trees } of left) {
    const binding = [...state.bindings.values()].find((each) => each.node.id === node);
    if (binding) binding.trees = trees;
  }
}

/**
 * Reopens an approval whose checkout has changed. The steps before it are not redone, and the steps after it start
 * over. `children` are the child runs that hold the approval, if the node itself does not.
 */
export function reopen(
  state: RunState,
  node: StepNode,
  outdating: OutdatedApproval,
  children?: readonly string[],
): void {
  // An agent DAG's steps run when the model says so, and one that it has chosen waits for the answer instead.
  const followers = followersOf(state, node);
  if (state.workflow.type === 'agent') for (const step of state.steps.nodes.values()) followers.delete(step);
  for (const follower of followers) {
    follower.generation += 1;
    if (isReviewed(follower)) follower.iteration += 1;
  }
  reset(state, followers);

  const round = isReviewed(node) ? node.rounds.at(-1) : undefined;
  if (round) round.outdated = outdating;
  if (round && !children) {
    node.iteration += 1;
    unsettle(node);
    node.pass.stage = { is: 'outdated' };
    setStatus(state, node, 'running');
    state.due.add(node);
  }
  node.pass.outdatedChildren = children;
  for (const each of withEnclosing(node)) if (isSettled(each.status)) suspend(state, each);
  const waiter = round && !children ? node.graph.item?.loop.owner : node;
  if (waiter) wake(state, waiter);
  widenSelection(state);
  recheckReadiness(state, followers);
}

/** Returns a finished step to the suspended state, in which something inside it waits for a person. */
function suspend(state: RunState, node: StepNode): void {
  if (isReviewed(node)) node.iteration += 1;
  unsettle(node);
  node.pass.result = { exitCode: 0, outcome: 'waiting' };
  node.pass.stage = { is: 'suspended' };
  setStatus(state, node, 'waiting');
}

function unsettle({ pass }: StepNode): void {
  Object.assign(pass, { endedAt: undefined, settledAt: undefined, error: undefined, tolerated: undefined });
  pass.published = pass.result?.published;
}
