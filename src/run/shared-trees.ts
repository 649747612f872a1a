import type { BoundTree } from './events.ts';
import type { EvidenceTree } from './evidence.ts';
import { type StepNode, withEnclosing } from './node.ts';
import type { RunState } from './state.ts';

// A review cannot look at a checkout on another machine. So a child on a worker records the checkout after each step
// that may have changed it, and the runs above it keep the latest record of each.

/** A checkout that an agent has worked in, and how it stood before it began. */
export interface TreeStart
  extends Pick<
    EvidenceTree,
    'checkout' | 'base' | 'startedAt' | 'before' | 'start' | 'committed' | 'upstream' | 'withheld'
  > {
  readonly filesystem: string;
  /** The key of the run whose evidence has the objects. 0.1.0 handed none down to a child. */
  readonly run?: string;
  /** Digests of the secrets that the `withheld` files may hold. 0.1.0 wrote their names, which match no digest. */
  readonly secrets?: readonly string[];
}

export interface SharedTree
  extends TreeStart,
    Partial<Pick<EvidenceTree, 'tree' | 'head' | 'branch' | 'commits' | 'flagged'>> {
  readonly run: string;
  readonly at: number;
  /** What could not be recorded; all of it, if there is no `tree`. */
  readonly problems?: readonly string[];
}

export function treeStartOf(tree: TreeStart): TreeStart {
  const { filesystem, checkout, run, base, startedAt, before, start, committed, upstream, withheld, secrets } = tree;
  return { filesystem, checkout, run, base, startedAt, before, start, committed, upstream, withheld, secrets };
}

export function treeKey({ filesystem, checkout }: TreeStart): string {
  return `${filesystem}:${checkout}`;
}

/** Whether a review's tree is of this checkout. A review uses `treeKey` where two machines have the same path. */
export function isSameCheckout(shown: CheckoutRef, { checkout, filesystem }: CheckoutRef): boolean {
  return shown.filesystem === filesystem && [checkout, `${filesystem}:${checkout}`].includes(shown.checkout);
}

type CheckoutRef = Pick<EvidenceTree, 'checkout' | 'filesystem'>;

/** A checkout on another machine, as the last child there left it. */
export function lastRecord({ sharedTrees }: RunState, shown: CheckoutRef): BoundTree | undefined {
  const record = [...(sharedTrees?.values() ?? [])].find((each) => isSameCheckout(shown, each));
  if (!record?.tree) return undefined;
  const { checkout, filesystem, tree, branch, head, start } = record;
  return { checkout, filesystem, tree, branch, head, start };
}

export function noteSharedTree(state: RunState, node: StepNode, tree: SharedTree): void {
  keepLatest(state, tree);
  for (const each of withEnclosing(node))
    each.sharedCheckouts = (each.sharedCheckouts ?? new Set<string>()).add(tree.checkout);
}

export function moveSharedTrees(state: RunState, from: string, to: string | undefined): void {
  for (const [key, tree] of [...(state.sharedTrees ?? [])]) {
    if (tree.filesystem !== from) continue;
    state.sharedTrees?.delete(key);
    if (to) keepLatest(state, { ...tree, filesystem: to });
  }
}

/** Keeps the newer record, since a resumed step reports its finished children again. */
function keepLatest(state: RunState, tree: SharedTree): void {
  state.sharedTrees ??= new Map();
  if ((state.sharedTrees.get(treeKey(tree))?.at ?? 0) <= tree.at) state.sharedTrees.set(treeKey(tree), tree);
}
