import type { RunEvent } from '../../run/events.ts';
import type { RunState } from '../../run/state.ts';
import { isActive } from '../../run/status.ts';
import { Conflict } from '../../store/store.ts';
import { Journal } from '../journal/journal.ts';
import type { OwnedRun } from './owned-run.ts';

/** Whether a child run may be left waiting for a step that no longer wants it. */
export function endsChildren(event: RunEvent): boolean {
  if (event.type === 'step.ended') return event.status === 'aborted' || event.status === 'failed';
  return event.type === 'run.claimed' || event.type === 'task.pushed-back';
}

/** Whether the step that started this child is still under way and counts on it. */
export function awaitsChild(parent: RunState, nodeId: string, childId: string): boolean {
  const node = parent.nodes.get(nodeId);
  return node !== undefined && (isActive(node.status) || node.status === 'waiting') && node.pass.children.has(childId);
}

/** Stops the children that wait for a person although their step has been aborted or reset. */
export async function stopOrphans(run: OwnedRun): Promise<void> {
  const { engine, journal } = run;
  const { takeRun } = await import('./take-run.ts');
  for (const row of await engine.store.listRuns({ parentKey: journal.key, statuses: ['waiting'] })) {
    const child = await Journal.open(engine.store, row);
    if (awaitsChild(journal.state, child.state.origin.parent?.node ?? '', row.id)) continue;
    child.stage({ type: 'run.stopped' });
    try {
      const taken = await takeRun(engine, child, { caller: { run } });
      if ('rested' in taken) await taken.rested;
      if ('isElsewhere' in taken) {
        child.stage({ type: 'run.handed-over' });
        await child.commit();
      }
    } catch (error) {
      if (!(error instanceof Conflict)) throw error;
    }
  }
}
