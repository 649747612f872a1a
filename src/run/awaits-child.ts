import type { RunState } from './state.ts';
import { isActive } from './status.ts';

/** Whether the step that started this child is still under way and counts on it, or is about to carry on its retry. */
export function awaitsChild(parent: RunState, nodeId: string, childId: string): boolean {
  const node = parent.nodes.get(nodeId);
  if (!node) return false;
  const { pass, status } = node;
  const isSuspended = status === 'waiting' && pass.stage?.is === 'suspended';
  const link = pass.children.get(childId);
  if (link) return link.repeatIndex === pass.repeatIndex && (isActive(status) || isSuspended);
  // A loop that waits may have items still to start.
  const mayYetCall = status === 'not_started' || isActive(status) || (isSuspended && pass.loop !== undefined);
  return mayYetCall && !parent.halt && pass.keptChildren?.has(childId) === true;
}
