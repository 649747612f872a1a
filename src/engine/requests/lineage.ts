import { awaitsChild } from '../../run/awaits-child.ts';
import { hasWork } from '../../run/next.ts';
import { Refusal } from '../../values/failure.ts';
import type { Journal } from '../journal/journal.ts';

/** `queued`: the run goes on because of this change. `none`: nothing more can run yet, or nothing is owed. */
export type Resumption = 'queued' | 'already-queued' | 'none';

/** After a change to the first run of a lineage, wakes each step that waits for it, and queues the root if need be. */
export function stageResume(lineage: readonly [Journal, ...Journal[]], hasChanged: boolean): Resumption {
  let root = lineage[0];
  for (const parent of lineage.slice(1)) {
    const { id, parent: link } = root.state.origin;
    if (!link || parent.state.halt || !awaitsChild(parent.state, link.node, id)) {
      throw new Refusal('conflict', `child run ${id} is not waiting: its parent has been stopped or sent back`);
    }
    if (hasChanged) parent.stage({ type: 'child.decided', node: link.node });
    root = parent;
  }
  const { state } = root;
  if (state.status === 'waiting' && hasWork(state)) {
    root.stage({ type: 'run.queued' });
    return 'queued';
  }
  if (!hasChanged || state.status === 'waiting') return 'none';
  return state.status === 'queued' ? 'already-queued' : 'queued';
}
