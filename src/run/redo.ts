import type { RetryRequest } from './events.ts';
import { withAncestors, withDescendants } from './graph.ts';
import { type Graph, isReviewed, type Loop, type StepNode } from './node.ts';
import { itemFailure, shortfallOf, stepsFallingShort } from './shortfall.ts';
import type { RunState } from './state.ts';
import { isSettled, isSuccess } from './status.ts';
import { reset, startItems } from './transitions.ts';

// Which steps a retry does again, and how much of their earlier work it keeps.

export function isBroken({ status }: StepNode): boolean {
  return status === 'failed' || status === 'aborted' || status === 'rejected' || status === 'retrying';
}

/**
 * The steps that failed, wholly or in some items. Loops that ran out of attempts count only when there are none: beside
 * a failure, the user has likely mended the work by hand and wants it checked, not done again.
 */
export function stepsToRedo(graph: Graph): StepNode[] {
  const short = stepsFallingShort(graph);
  const failed = [...graph.nodes.values()].filter(isBroken);
  failed.push(...short.filter((node) => !shortfallOf(node)?.isAcceptable));
  return failed.length > 0 ? failed : short;
}

/** The tasks and gates that have reviewed the step or are open, the steps between, and the steps after them. */
export function reviewsOf(target: StepNode): StepNode[] {
  const after = withDescendants([target]);
  const reviews = [...after].filter(isReviewed);
  const leading = withAncestors(reviews);
  const following = withDescendants(reviews);
  return [...after].filter((node) => leading.has(node) || following.has(node));
}

/** Resets the members. A member whose inputs are unchanged keeps its finished items and resumes its child runs. */
export function redo(state: RunState, members: ReadonlySet<StepNode>, request: RetryRequest): void {
  const keptLoops = new Map<StepNode, Loop | undefined>();
  for (const member of members) {
    const hasSameInputs = !member.dependencies.some((dependency) => members.has(dependency));
    const isUnfinished = !isSuccess(member.status) || (hasSameInputs && shortfallOf(member) !== undefined);
    const carriesOn = holdsChild(member, request) || (isUnfinished && !member.step.repeat);
    if (!carriesOn) member.generation += 1;
    // A decision that expects the earlier iteration must not approve the new work.
    if (isReviewed(member)) member.iteration += 1;
    if (carriesOn && hasSameInputs && redoItems(state, member, request)) keptLoops.set(member, member.pass.loop);
  }
  for (const { pass } of keptLoops.keys()) pass.loop = undefined;
  reset(state, members);
  for (const [{ pass }, loop] of keptLoops) Object.assign(pass, { loop, reopensLoop: true });
}

/** Resets the unfinished items of the owner's loop. Returns false if there are none, so the loop must start over. */
function redoItems(state: RunState, owner: StepNode, request: RetryRequest): boolean {
  const { loop, result, reopensLoop } = owner.pass;
  if (!loop || owner.step.repeat || owner.winner || !(isSettled(owner.status) || reopensLoop)) return false;
  const failedItems = new Set(result?.failedItems);
  for (const [index, item] of loop.items.entries()) {
    const nodes = [...item.nodes.values()];
    const members = nodes.filter((node) => holdsChild(node, request));
    if (itemFailure(item) !== undefined) members.push(...stepsToRedo(item));
    // Its steps succeeded, but did not give what `collect` reads.
    else if (failedItems.has(index)) members.push(...nodes);
    else members.push(...stepsFallingShort(item));
    if (members.length > 0) redo(state, withDescendants(members), request);
  }
  return loop.items.length < loop.entries.length || loop.items.some(({ unsettled }) => unsettled > 0);
}

/** Starts the items that a retry left to do. */
export function reopenLoop(state: RunState, { pass }: StepNode): void {
  const { loop } = pass;
  pass.reopensLoop = undefined;
  if (!loop) return;
  loop.stopped = false;
  loop.toRedo = loop.items.filter(({ unsettled }) => unsettled > 0);
  for (const node of loop.toRedo.flatMap(({ nodes }) => [...nodes.values()])) {
    if (node.status !== 'not_started') continue;
    node.cleared = 0;
    node.pass.stage = undefined;
  }
  startItems(state, loop);
}

function holdsChild(node: StepNode, { intoChild }: RetryRequest): boolean {
  return intoChild !== undefined && childrenOf(node).includes(intoChild);
}

/** The ids of the child runs of the step's present pass, those of its loop body included. */
export function childrenOf({ pass }: StepNode): string[] {
  const body = pass.loop?.items.flatMap(({ nodes }) => [...nodes.values()]) ?? [];
  return [...(pass.keptChildren ?? []), ...pass.children.keys(), ...body.flatMap(childrenOf)];
}
