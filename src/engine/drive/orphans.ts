import type { RunEvent } from '../../run/events.ts';
import { isCutShort } from '../../run/outcome.ts';
import type { RunState } from '../../run/state.ts';
import { isActive, type RunStatus } from '../../run/status.ts';
import type { Store } from '../../store/store.ts';
import { Journal } from '../journal/journal.ts';
import { commitAndLog } from '../requests/enqueue.ts';
import { racing } from '../requests/find-run.ts';
import type { Driver } from './driver.ts';
import type { OwnedRun } from './owned-run.ts';

/** Whether a child run may be left waiting for a step that no longer wants it. */
export function endsChildren(state: RunState, event: RunEvent): boolean {
  if (event.type === 'step.ended' && (event.status === 'aborted' || event.status === 'failed')) return true;
  // A fan-out fails for one child while another waits, and its policies may then have it repeat or succeed.
  if (event.type === 'step.ended' || event.type === 'step.paused') {
    const outcome = state.nodes.get(event.node)?.pass.result?.outcome;
    return outcome === 'failed' || outcome === 'timed-out';
  }
  // A child may have come to wait after its step was sent back, and before the attempt had heard of that.
  if ('operation' in event && event.operation === state.lastDiscarded) return true;
  if (event.type === 'preconditions.ended') return isCutShort(state);
  return event.type === 'run.claimed' || event.type === 'task.pushed-back' || event.type === 'round.opened';
}

/** Whether the step that started this child is still under way and counts on it. */
export function awaitsChild(parent: RunState, nodeId: string, childId: string): boolean {
  const node = parent.nodes.get(nodeId);
  if (!node || node.pass.children.get(childId)?.repeatIndex !== node.pass.repeatIndex) return false;
  return isActive(node.status) || (node.status === 'waiting' && node.pass.stage?.is === 'suspended');
}

/**
 * Stops the children whose step has been aborted or reset. Those that run are left to their step for as long as it is
 * being performed, which none is yet when `isAdopting`. An adopted fan-out may end without having reached them all.
 */
export function stopOrphans(run: OwnedRun, driver: Driver, isAdopting: boolean): Promise<void> {
  // A try that the store cut short may have left one of these running, with nothing to drive it.
  const begun = new Set<string>();
  return driver.patiently(() => racing(() => stopUnwanted(run, isAdopting, begun)));
}

async function stopUnwanted(run: OwnedRun, isAdopting: boolean, begun: Set<string>): Promise<void> {
  const { engine, journal } = run;
  const { takeRun } = await import('./take-run.ts');
  const performed = isAdopting ? [] : [...journal.state.operations.values()];
  const inHand = new Set(performed.flatMap(({ node }) => [...(node?.pass.children.keys() ?? [])]));
  // A step that has been reset no longer lists the children that its old attempt is stopping.
  const ending = new Set(performed.filter(({ cancelled }) => cancelled).map(({ node }) => node?.id));
  const statuses: RunStatus[] = ['not_started', 'queued', 'running', 'waiting'];
  for (const row of await engine.store.listRuns({ parentKey: journal.key, statuses })) {
    const mayBeLeftToStep = row.status !== 'waiting' && !begun.has(row.key);
    if (mayBeLeftToStep && inHand.has(row.id)) continue;
    const child = await Journal.open(engine.store, row);
    const nodeId = child.state.origin.parent?.node ?? '';
    if (awaitsChild(journal.state, nodeId, row.id) || (mayBeLeftToStep && ending.has(nodeId))) continue;
    begun.add(row.key);
    child.stage({ type: 'run.stopped' });
    const taken = await takeRun(engine, child, { caller: { run } });
    if ('rested' in taken) await taken.rested;
    if ('isElsewhere' in taken) {
      child.stage({ type: 'run.handed-over' });
      await child.commit();
    }
  }
  if (isCutShort(journal.state)) await endWithParent(engine.store, journal.key);
}

/** Nobody is asked to decide for a run that is over. Its descendants keep their steps as they are, as it does itself. */
async function endWithParent(store: Store, parentKey: string): Promise<void> {
  for (const row of await store.listRuns({ parentKey, statuses: ['waiting'] })) {
    await endWithParent(store, row.key);
    const child = await Journal.open(store, row);
    const error = 'its parent could not be resumed; retry the parent';
    child.stage({ type: 'run.ended', status: 'aborted', error, withParent: true });
    await commitAndLog(child);
  }
}
