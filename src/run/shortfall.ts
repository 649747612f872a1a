import type { Shortfall } from './events.ts';
import { ancestorsOf } from './graph.ts';
import { type Graph, isApproved, type StepNode } from './node.ts';
import { LIMIT_REACHED } from './repeat.ts';
import { isSuccess } from './status.ts';

const NAMED_SHORTFALLS = 5;

/** Why a step that counts as done is not a full success: failed items, or an `until` loop whose check never passed. */
export function shortfallOf({ step, status, pass }: StepNode): Shortfall | undefined {
  if (!isSuccess(status)) return undefined;
  const inner = pass.result?.shortfall;
  // With `on_limit: fail`, a successful step is one that `mark_success` accepted, so it has no shortfall.
  const isUnmet = pass.limitReached && step.repeat?.mode === 'until' && step.repeat.onLimit !== 'fail';
  if (isUnmet && (inner?.isAcceptable ?? true)) return { reason: LIMIT_REACHED, isAcceptable: true };
  // 0.1.0 recorded no shortfall.
  const hasFailedItems = step.body.kind === 'foreach' && pass.result?.outcome === 'partially_succeeded';
  return inner ?? (hasFailedItems ? { reason: 'some foreach items failed' } : undefined);
}

/** The steps of the graph with a shortfall that no person has accepted. */
export function stepsFallingShort(graph: Graph): StepNode[] {
  const nodes = [...graph.nodes.values()];
  const short = nodes.filter(shortfallOf);
  if (short.length === 0) return short;
  const approvals = nodes.filter(isApproved);
  const accepted = new Set(approvals.flatMap((approval) => [approval, ...ancestorsOf(approval)]));
  return short.filter((node) => !(accepted.has(node) && shortfallOf(node)?.isAcceptable));
}

export function shortfallOfGraph(graph: Graph): Shortfall | undefined {
  return joinShortfalls(stepsFallingShort(graph).map((node) => within(`step "${node.id}"`, shortfallOf(node))));
}

/** Prefixes a shortfall's reason with where it occurred. */
export function within(place: string, shortfall: Shortfall | undefined): Shortfall | undefined {
  return shortfall && { ...shortfall, reason: `${place}: ${shortfall.reason}` };
}

export function joinShortfalls(shortfalls: readonly (Shortfall | undefined)[]): Shortfall | undefined {
  const all = shortfalls.filter((shortfall) => shortfall !== undefined);
  if (all.length === 0) return undefined;
  const more = all.length > NAMED_SHORTFALLS ? [`and ${all.length - NAMED_SHORTFALLS} more`] : [];
  return {
    reason: [...all.slice(0, NAMED_SHORTFALLS).map(({ reason }) => reason), ...more].join('; '),
    isAcceptable: all.every(({ isAcceptable }) => isAcceptable) || undefined,
  };
}

/** Why a `foreach` item did not succeed, if it did not. */
export function itemFailure(graph: Graph | undefined): string | undefined {
  const nodes = [...(graph?.nodes.values() ?? [])];
  if (!graph || nodes.some(({ status }) => status === 'not_started')) return 'stopped';
  const failed =
    nodes.find(({ status, pass }) => status === 'failed' && !pass.tolerated) ??
    nodes.find(({ status }) => status === 'aborted' || status === 'rejected');
  return failed && (failed.pass.error ?? failed.status);
}
