import { agentWaits, isResting } from '../../run/agent-waits.ts';
import { reachedLimit } from '../../run/budget.ts';
import type { Actor, RetryRequest } from '../../run/events.ts';
import { checkRetry, retryFact } from '../../run/retry.ts';
import { isFinished } from '../../run/status.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import { isInterrupted, openLineage, retryOnConflict } from '../../runtime/journal/find-run.ts';
import type { Journal } from '../../runtime/journal/journal.ts';
import { commitAndLog } from '../../runtime/journal/run-log.ts';
import type { RunRow } from '../../store/store.ts';
import { Refusal } from '../../values/failure.ts';
import { runLabel } from '../../workflow/full-name.ts';
import { ensureCarriedOn } from './resume.ts';
import { stageAgentRetries } from './retry-agents.ts';
import { driveHere, type StartedRun } from './start.ts';

export interface RetryOptions extends Omit<RetryRequest, 'intoChild'> {
  readonly actor?: Actor;
}

/**
 * Gives a run another attempt in this process, or queues it for one if its queue is a declared one. A run whose process
 * died, or that waits for a coding agent, is carried on as it stands. For a child run, each step above it is retried too.
 */
export function retryRun(engine: Engine, row: RunRow, options: RetryOptions): Promise<StartedRun | 'queued'> {
  return retryOnConflict(async () => {
    const lineage = await openLineage(engine, row.key);
    const root = lineage.at(-1) ?? lineage[0];
    const [waiting, ...others] = await stageAgentRetries(engine, root, options);
    if (waiting && root.state.status === 'running' && !root.wasInterrupted) {
      await commitAndLog(waiting, ...others);
      return 'queued';
    }
    const below = [waiting ?? root, ...others].filter((journal) => journal !== root);
    if (needsOnlyProcess(root, options)) return driveHere(engine, root, below);

    stageRetries(lineage, options);
    const { settings } = engine.host;
    const { queue, startsItself } = root.state.origin;
    const hasLimit = settings.queuesEnabled && (startsItself || settings.queueLimits.has(queue));
    const isQueued = row.isBlocked || (options.step === undefined && hasLimit);
    // A fork is a second run for its item on purpose.
    if (!root.state.workspace?.forkedFrom) root.stageItemClaim();
    if (!isQueued) return driveHere(engine, root, lineage.slice(0, -1));
    root.stage({ type: 'run.queued' });
    await commitAndLog(...lineage);
    await ensureCarriedOn(engine, root.key);
    return 'queued';
  });
}

/** The API and MCP may not retry a step of a waiting run, although the command line may. */
export function checkAtRest(root: RunRow): void {
  if (!isFinished(root.status) && !isInterrupted(root) && !root.held && !root.resumeReason && !root.lostLogin) {
    const state = root.status === 'waiting' ? 'waiting' : 'active';
    throw new Refusal('conflict', `DAG-run ${root.id} is ${state} and cannot be retried`);
  }
}

/** Whether the run has not ended and only lacks a process. Throws if it has one. */
export function needsOnlyProcess({ state, wasInterrupted }: Journal, options: RetryOptions): boolean {
  const { status, origin } = state;
  const awaitsAgent = isResting(state) && agentWaits(state).length > 0;
  if (awaitsAgent && options.step === undefined && !options.budget) return true;
  if (status !== 'running' && status !== 'queued') return false;
  // A local run may wait for the machine that has its files, where no scheduler need be up.
  const isStuck = state.held !== undefined || (state.filesystem !== undefined && !state.selector);
  const isFree = status === 'queued' ? isStuck : wasInterrupted;
  if (isFree && options.step === undefined && !options.budget) return true;
  const advice = isFree || awaitsAgent ? 'retry it without --step or --budget first' : 'wait for it to end, or stop it';
  throw new Refusal('conflict', `run ${runLabel(origin)} is still ${status}; ${advice}`);
}

/** The run whose limits a retry's budget replaces. */
export function budgetOwner(lineage: readonly Journal[]): Journal | undefined {
  return lineage.find(({ state }) => reachedLimit(state)) ?? lineage.find(({ state }) => state.budget) ?? lineage[0];
}

export function stageRetries(lineage: readonly Journal[], options: RetryOptions): void {
  let request: RetryRequest = options;
  const funded = budgetOwner(lineage);
  for (const journal of lineage) {
    const budget = journal === funded ? options.budget : undefined;
    checkRetry(journal.state, { ...request, budget });
    journal.stage(retryFact({ ...request, budget, actor: options.actor }));
    // A step in a loop's body is retried through the loop.
    const step = journal.state.origin.parent?.node.replace(/\[\d+\]\/.*/, '');
    request = { step, downstream: true, intoChild: journal.state.origin.id };
  }
}
