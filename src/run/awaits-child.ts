import type { RunState } from './state.ts';
import { isActive } from './status.ts';

/** Whether the step that started this child is still under way and counts on it, or is about to carry on its retry. */
export function awaitsChild(parent: RunState, nodeId: string, childId: string): boolean {
  const node = parent.nodes.get(nodeId);
  if (!node) return false;
  const link = node.pass.children.get(childId);
  if (!link && node.pass.keptChildren?.has(childId))
    return !parent.halt && (node.status === 'not_started' || isActive(node.status));
  if (link?.repeatIndex !== node.pass.repeatIndex) return false;
  return isActive(node.status) || (node.status === 'waiting' && node.pass.stage?.is === 'suspended');
}
