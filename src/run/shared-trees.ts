import type { Variables } from '../values/scope.ts';
import type { EvidenceTree } from './evidence.ts';
import { type StepNode, withEnclosing } from './node.ts';
import type { RunState } from './state.ts';

// A review cannot look at a checkout on another machine. So a child on a worker records the checkout after each step
// that may have changed it, and the runs above it keep the latest record of each.

/** A checkout that an agent has worked in, and the commit that was checked out before it began. */
export interface TreeStart extends Pick<EvidenceTree, 'checkout' | 'base' | 'withheld'> {
  readonly filesystem: string;
  /** The names of the secrets that the `withheld` files may hold. */
  readonly secrets?: readonly string[];
}

export interface SharedTree extends TreeStart, Partial<Pick<EvidenceTree, 'tree' | 'head'>> {
  /** The key of the run whose evidence has the objects. */
  readonly run: string;
  readonly at: number;
  /** What could not be recorded; all of it, if there is no `tree`. */
  readonly problems?: readonly string[];
}

export function treeKey({ filesystem, checkout }: TreeStart): string {
  return `${filesystem}:${checkout}`;
}

/** A run that lacks one of the secrets cannot search for it, and so withholds what was withheld before. */
export function stillWithheld(
  before: TreeStart | undefined,
  known: readonly string[],
): Pick<TreeStart, 'withheld' | 'secrets'> {
  const { withheld, secrets = [] } = before ?? {};
  return secrets.every((name) => known.includes(name)) ? {} : { withheld, secrets };
}

/** Those of a parent come under names that begin with `../`. */
export function secretNames(secrets: Variables): string[] {
  return [...secrets.keys()].map((name) => name.replaceAll('../', ''));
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

/** A step that carries on reports its children that had ended once more. */
function keepLatest(state: RunState, tree: SharedTree): void {
  state.sharedTrees ??= new Map();
  if ((state.sharedTrees.get(treeKey(tree))?.at ?? 0) <= tree.at) state.sharedTrees.set(treeKey(tree), tree);
}
