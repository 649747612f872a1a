import type { BoundTree } from './events.ts';
import { type CheckoutDrift, type EvidenceTree, isComplete, treesOf } from './evidence.ts';
import { withDescendants } from './graph.ts';
import { isInHandler } from './handlers.ts';
import { type Round, type StepNode, withEnclosing } from './node.ts';
import { DIRECTOR, type RunState } from './state.ts';
import { WORKSPACE } from './workspace.ts';

// An approval applies only to the tree that the reviewer was shown. The steps after it are its "followers". Before the
// first follower starts, and after any gap in which none ran, a drift check compares the checkout with the approved
// tree, or with the latest snapshot of the followers' own changes.

/** An approval, bound to the checkouts that it approved. */
export interface Binding {
  /** The task or gate, or the step whose child run contains it. */
  readonly node: StepNode;
  readonly approvedAt: number;
  trees: readonly BoundTree[];
  /** The steps that may run only while the approval is valid. */
  readonly followers: Set<StepNode>;
  /** `unchecked`: a drift check is needed. `holds`: it is valid. `outdated`: a person is being asked again. */
  standing: 'unchecked' | 'holds' | 'outdated';
  /** A follower has run. */
  isUsed?: boolean;
  /** A follower has run since the last snapshot. */
  needsSnapshot?: boolean;
  /** A later review covers the same checkouts, so the end of the run no longer depends on this one. */
  isSuperseded?: boolean;
}

/**
 * The checkouts in which any round of the task showed a change, as this round found them. There are none for the review
 * of a plan or a model's question. Earlier rounds count, because stashed work can be restored unseen. A workspace
 * always counts, since what it holds may be landed.
 */
export function shownChange({ workflow }: RunState, node: StepNode, { evidence }: Round): BoundTree[] {
  if (workflow.type === 'agent' && node.id === 'ask_user') return [];
  const changed = treesOf(node.rounds).filter(
    ({ checkout, tree, before, commits }) => checkout === WORKSPACE || tree !== before || commits,
  );
  return [...new Map(changed.map((tree) => [tree.checkout, tree])).values()].flatMap((shown) => {
    const found = evidence.trees.find(({ checkout }) => checkout === shown.checkout);
    if (found) return boundTree(found);
    // The checkout was missing in this round. If it comes back, it has to be reviewed again.
    const gone = { checkout: shown.checkout, isGone: true, paths: [] };
    return shown.filesystem ? [] : { ...boundTree(shown), left: fingerprint(gone) };
  });
}

function boundTree({ checkout, filesystem, tree, branch, head, start }: EvidenceTree): BoundTree {
  return { checkout, filesystem, tree, branch, head, start };
}

/** The steps downstream of the node. In an agent DAG that is any step that the model may choose later. */
export function followersOf(state: RunState, node: StepNode): Set<StepNode> {
  const around = withEnclosing(node);
  const followers = withDescendants(around.flatMap(({ dependents }) => dependents));
  if (state.workflow.type !== 'agent') return followers;
  for (const each of state.steps.nodes.values()) {
    if (each.id !== DIRECTOR && !around.includes(each)) followers.add(each);
  }
  return followers;
}

export function follows(node: StepNode, { followers }: Binding): boolean {
  return withEnclosing(node).some((each) => followers.has(each));
}

/** The approvals that the node depends on. Without a node, those that the end of the run depends on. */
export function bindingsBefore(state: RunState, node?: StepNode): Binding[] {
  if (state.bindings.size === 0 || (node && isInHandler(state, node))) return [];
  return [...state.bindings.values()].filter((binding) => (node ? follows(node, binding) : !binding.isSuperseded));
}

export function uncheckedBefore(state: RunState, node?: StepNode): Binding[] {
  return bindingsBefore(state, node).filter(({ standing }) => standing === 'unchecked');
}

/**
 * The approvals that have no running follower while the run goes on. An agent DAG never has any, since a goal's
 * `verify` command may work in the checkout between two steps.
 */
export function idleBindings(state: RunState): Binding[] {
  if (state.bindings.size === 0 || state.attempt?.phase !== 'steps' || state.halt || state.agent) return [];
  const operations = [...state.operations.values()];
  // A check for the run's end, or another snapshot, is reading the checkouts.
  if (operations.some(({ node, child }) => !node && !child)) return [];
  const acting = operations.flatMap(({ node, wait }) => (node && !wait ? node : []));
  const working = [...state.paused, ...acting];
  return [...state.bindings.values()].filter((binding) => !working.some((node) => follows(node, binding)));
}

export function isTakingSnapshot({ bindings, operations }: RunState): boolean {
  return bindings.size > 0 && [...operations.values()].some(({ kind }) => kind === 'snapshot');
}

/** Whether a checkout is as it was approved, or as the followers left it. They may also have removed it. */
export function isAsExpected({ isUsed }: Binding, { left }: BoundTree, drift: CheckoutDrift | undefined): boolean {
  return fingerprint(drift) === left || (isUsed === true && drift?.isGone === true);
}

/** Identifies a checkout's state: two drifts from one tree have equal fingerprints only if the checkouts match. */
export function fingerprint(drift: CheckoutDrift | undefined): string | undefined {
  return drift && JSON.stringify([drift.tree, drift.branch]);
}

/** The approved checkouts that a child run reports to its parent, whose later steps depend on them too. */
export function approvedTrees(state: RunState): BoundTree[] {
  const approved = bindingsBefore(state).flatMap(({ standing, trees }) => (standing === 'outdated' ? [] : trees));
  // A workspace of its own is not its parent's.
  return state.workspace ? approved.filter(({ checkout }) => checkout !== WORKSPACE) : approved;
}

/**
 * Whether a person has approved work that `init` might erase, here or in a child run. An approval that has to be given
 * again counts, because the work is still in the checkout.
 */
export function holdsApprovedChange(state: RunState): boolean {
  return [...state.nodes.values()].some((node) => {
    const round = node.rounds.findLast(({ decision, isBeforeWork }) => decision && !isBeforeWork);
    const isApproved = round?.decision?.kind === 'completed';
    if (isApproved && (shownChange(state, node, round).length > 0 || !isComplete(round.evidence))) return true;
    return node.attempts.some(({ result }) => result?.approvedTrees);
  });
}
