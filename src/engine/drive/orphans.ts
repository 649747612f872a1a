import type { RunEvent } from '../../run/events.ts';
import type { RunState } from '../../run/state.ts';
import { isActive, type RunStatus } from '../../run/status.ts';
import { Journal } from '../journal/journal.ts';
import { racing } from '../requests/find-run.ts';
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

/**
 * Stops the children whose step has been aborted or reset. A step that is being performed stops those that run, so
 * these are looked at only when `isAdopting`.
 */
export async function stopOrphans(run: OwnedRun, isAdopting: boolean): Promise<void> {
  const { engine, journal } = run;
  const { takeRun } = await import('./take-run.ts');
  const isIdle = isAdopting || journal.state.operations.size === 0;
  const statuses: RunStatus[] = isIdle ? ['not_started', 'queued', 'running', 'waiting'] : ['waiting'];
  await racing(async () => {
    for (const row of await engine.store.listRuns({ parentKey: journal.key, statuses })) {
      const child = await Journal.open(engine.store, row);
      if (awaitsChild(journal.state, child.state.origin.parent?.node ?? '', row.id)) continue;
      child.stage({ type: 'run.stopped' });
      const taken = await takeRun(engine, child, { caller: { run } });
      if ('rested' in taken) await taken.rested;
      if ('isElsewhere' in taken) {
        child.stage({ type: 'run.handed-over' });
        await child.commit();
      }
    }
  });
}
