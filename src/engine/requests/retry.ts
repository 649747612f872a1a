import { reachedLimit } from '../../run/budget.ts';
import type { Actor, RetryRequest } from '../../run/events.ts';
import { checkRetry } from '../../run/retry.ts';
import { isFinished } from '../../run/status.ts';
import type { RunRow } from '../../store/store.ts';
import { Refusal } from '../../values/failure.ts';
import type { Engine } from '../engine.ts';
import type { Journal } from '../journal/journal.ts';
import { commitAndLog } from './enqueue.ts';
import { isInterrupted, openLineage, racing } from './find-run.ts';
import { ensureCarriedOn } from './resume.ts';
import { driveHere, type Underway } from './start.ts';

export interface RetryOptions extends Omit<RetryRequest, 'intoChild'> {
  readonly actor?: Actor;
}

/**
 * Gives a run another attempt in this process, or queues it for one if its queue is a declared one. A run whose process
 * died is carried on as it stands. For a child run, each step above it is retried too.
 */
export function retryRun(engine: Engine, row: RunRow, options: RetryOptions): Promise<Underway | 'queued'> {
  return racing(async () => {
    const lineage = await openLineage(engine, row.key);
    const root = lineage.at(-1) ?? lineage[0];
    const { status, origin } = root.state;
    if (status === 'running' || status === 'queued') {
      // A local run may wait for the machine that has its files, where no scheduler need be up.
      const isStuck = root.state.held !== undefined || (root.state.filesystem !== undefined && !root.state.selector);
      const isFree = status === 'queued' ? isStuck : root.wasInterrupted;
      if (isFree && options.step === undefined && !options.budget) return driveHere(engine, root);
      const advice = isFree ? 'retry it without --step or --budget first' : 'wait for it to end, or stop it';
      throw new Refusal('conflict', `run ${origin.name}:${origin.id} is still ${status}; ${advice}`);
    }

    stageRetries(lineage, options);
    const { settings } = engine.host;
    const isQueued = options.step === undefined && settings.queuesEnabled && settings.queueLimits.has(origin.queue);
    if (!isQueued) return driveHere(engine, root, lineage.slice(0, -1));
    root.stage({ type: 'run.queued' });
    await commitAndLog(...lineage);
    await ensureCarriedOn(engine, root.key);
    return 'queued';
  });
}

/** A server's clients may not retry even one step of a run that waits, as the command line may. */
export function checkAtRest(root: RunRow): void {
  if (!isFinished(root.status) && !isInterrupted(root) && !root.held) {
    const state = root.status === 'waiting' ? 'waiting' : 'active';
    throw new Refusal('conflict', `DAG-run ${root.id} is ${state} and cannot be retried`);
  }
}

function stageRetries(lineage: readonly Journal[], options: RetryOptions): void {
  let request: RetryRequest = options;
  const funded =
    lineage.find(({ state }) => reachedLimit(state)) ?? lineage.find(({ state }) => state.budget) ?? lineage[0];
  for (const journal of lineage) {
    const budget = journal === funded ? options.budget : undefined;
    checkRetry(journal.state, { ...request, budget });
    journal.stage({ type: 'run.retried', ...request, budget, actor: options.actor });
    // A step in a loop's body is retried through the loop.
    const step = journal.state.origin.parent?.node.replace(/\[\d+\]\/.*/, '');
    request = { step, downstream: true, intoChild: journal.state.origin.id };
  }
}
