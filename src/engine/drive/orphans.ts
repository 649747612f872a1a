import { awaitsChild } from '../../run/awaits-child.ts';
import { stopOnce } from '../../run/halt.ts';
import { isInHandler } from '../../run/handlers.ts';
import { isCutShort } from '../../run/outcome.ts';
import { nodeOf } from '../../run/state.ts';
import { isFinished, type RunStatus } from '../../run/status.ts';
import type { RunRow, Store } from '../../store/store.ts';
import { Journal } from '../journal/journal.ts';
import { commitAndLog } from '../requests/enqueue.ts';
import { racing } from '../requests/find-run.ts';
import type { OwnedRun } from './owned-run.ts';

const UNFINISHED: readonly RunStatus[] = ['not_started', 'queued', 'running', 'waiting'];

/** When a run has just been claimed, no attempt has any of its children in hand. */
export async function findUnattended({ engine, journal, unattended }: OwnedRun): Promise<void> {
  for (const { id } of await engine.store.listRuns({ parentKey: journal.key, statuses: UNFINISHED }))
    unattended.set(id, undefined);
  for (const { id: node, pass } of journal.state.nodes.values())
    for (const id of [...(pass.keptChildren ?? []), ...pass.children.keys()])
      if (unattended.has(id)) unattended.set(id, node);
}

/** Stops each child that no attempt has in hand and no step counts on. The store is read only for those. */
export async function stopOrphans(run: OwnedRun): Promise<void> {
  const { engine, journal, unattended } = run;
  if (unattended.size === 0) return;
  const { state } = journal;
  const isOver = isCutShort(state);
  for (const [id, node] of unattended) {
    const isAwaited = node !== undefined && awaitsChild(state, node, id);
    if (isAwaited && (!isOver || isInHandler(state, nodeOf(state, node)))) continue;
    await racing(async () => {
      const row = await engine.store.findDescendant(state.origin.root?.key ?? journal.key, id);
      if (!row || isFinished(row.status)) return;
      await (isAwaited && row.status === 'waiting' ? endWithParent(engine.store, row) : stop(run, row));
    });
    unattended.delete(id);
  }
}

async function stop(run: OwnedRun, row: RunRow): Promise<void> {
  const { takeRun } = await import('./take-run.ts');
  const child = await Journal.open(run.engine.store, row);
  for (const fact of stopOnce(child.state)) child.stage(fact);
  const taken = await takeRun(run.engine, child, { caller: { run } });
  if ('rested' in taken) await taken.rested;
  if ('isElsewhere' in taken) {
    child.stage({ type: 'run.handed-over' });
    await child.commit();
  }
}

/** Nobody is asked to decide for a run that is over. Its descendants keep their steps as they are, as it does itself. */
async function endWithParent(store: Store, row: RunRow): Promise<void> {
  for (const below of await store.listRuns({ parentKey: row.key, statuses: ['waiting'] }))
    await endWithParent(store, below);
  const child = await Journal.open(store, row);
  const error = 'its parent could not be resumed; retry the parent';
  child.stage({ type: 'run.ended', status: 'aborted', error, withParent: true });
  await commitAndLog(child);
}
