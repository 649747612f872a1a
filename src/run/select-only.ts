import { withAncestors, withDescendants } from './graph.ts';
import { DIRECTOR, type RunState } from './state.ts';
import { setStatus } from './transitions.ts';

/** Limits a new run to some of its steps. They keep their order, also where only skipped steps join them. */
export function selectOnly(state: RunState, ids: readonly string[]): void {
  const nodes = [...state.steps.nodes.values()];
  const selected = new Set(nodes.filter(({ id }) => ids.includes(id)));
  const before = withAncestors(selected);
  const after = withDescendants(selected);
  for (const node of nodes) {
    if (!selected.has(node)) node.isLeftOut = true;
    else if (state.agent && node.id !== DIRECTOR) node.chosen = { at: state.position };
    if (!before.has(node) || !after.has(node)) setStatus(state, node, 'skipped');
  }
}
