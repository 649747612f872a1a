import type { RunState } from './state.ts';
import { isActive } from './status.ts';

/** Whether the step that started this child is still under way and counts on it. */
export function awaitsChild(parent: RunState, nodeId: string, childId: string): boolean {
  const node = parent.nodes.get(nodeId);
  if (!node || node.pass.children.get(childId)?.repeatIndex !== node.pass.repeatIndex) return false;
  return isActive(node.status) || (node.status === 'waiting' && node.pass.stage?.is === 'suspended');
}
