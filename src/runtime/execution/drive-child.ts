import { agentWaits, awaitsDecision, endedOutages, isResting } from '../../run/agent-waits.ts';
import { type Child, callingAttempt, isWantedAgain } from '../../run/children.ts';
import type { ChildOperationResult, DriveResult, Fact } from '../../run/events.ts';
import { hasWork } from '../../run/next.ts';
import { placementOf } from '../../run/placement.ts';
import { pushBackOf } from '../../run/push-back.ts';
import { isRetriedByCaller, retryFact } from '../../run/retry.ts';
import type { Operation, RunState } from '../../run/state.ts';
import { isFinished } from '../../run/status.ts';
import { Failure, messageOf, StoreFailure } from '../../values/failure.ts';
import type { CallingStep, OwnedRun } from '../context/owned-run.ts';
import { Work } from '../context/work.ts';
import type { Driver } from '../driver/driver.ts';
import { retryOnConflict } from '../journal/find-run.ts';
import type { Journal } from '../journal/journal.ts';
import { commitAndLog } from '../journal/run-log.ts';
import { openChild } from '../steps/children/read-child.ts';
import { reportSpend } from '../steps/meter.ts';
import { checkMayChange } from './ownership.ts';
import type { takeRun } from './take-run.ts';

/** Performs a `drive`: takes the child as far as this process can, and says where it then stands. */
export async function driveChild(
  run: OwnedRun,
  { number: operation, child }: Operation,
  driver: Driver,
  take: typeof takeRun,
): Promise<ChildOperationResult> {
  if (!child) throw new Error(`operation ${operation} has no child`);
  run.restedChildren.delete(child.id);
  try {
    const result = await withChild(run, driver, child, async (journal) => {
      const caller = callerOf(run, driver, child);
      const elsewhere = await advance(journal, caller, take);
      await reportSpend(journal.state, run, driver);
      if (caller.work && !elsewhere && !journal.state.parked) run.restedChildren.set(child.id, journal);
      return elsewhere ?? standingOf(journal.state);
    });
    return { type: 'drive.ended', operation, ...result };
  } catch (error) {
    if (error instanceof StoreFailure) throw error;
    return { type: 'drive.ended', operation, status: 'not_started', error: messageOf(error) };
  }
}

/** Drives the child here until it rests, or hands it to a worker. Only the hand-over returns a result. */
async function advance(child: Journal, caller: CallingStep, take: typeof takeRun): Promise<DriveResult | undefined> {
  const { engine } = caller.run;
  const isOwedRetry = child.state.endedWithParent || isWantedAgain(caller.run.journal.state, child.state);
  if (caller.work && isOwedRetry && isRetriedByCaller(child.state)) child.stage(retryFact());
  if (isResting(child.state)) for (const fact of endedOutages(child.state, caller.driver.now())) child.stage(fact);
  if (isResting(child.state) ? !hasWork(child.state) : isFinished(child.state.status)) return undefined;
  const taken = await take(engine, child, { caller });
  if ('problem' in taken) throw new Failure(taken.problem);
  if ('isElsewhere' in taken) return engine.cluster?.handOver(child, caller);
  await taken.rested;
  return undefined;
}

function standingOf(child: RunState): DriveResult {
  const { status, parked, attempt, steps } = child;
  const hasWorked = [...steps.nodes.values()].some(({ attempts }) => attempts.length > 0);
  const wasSkipped = status === 'aborted' && attempt?.preconditions?.verdict === 'unmet' && !hasWorked;
  const waits = isResting(child) ? agentWaits(child) : [];
  return {
    status: waits.length > 0 && !awaitsDecision(child) ? 'queued' : status,
    wakeAt: parked?.until,
    agentWaits: waits.length > 0 ? waits : undefined,
    selector: parked && placementOf(child)?.selector,
    wasSkipped: wasSkipped || undefined,
  };
}

function callerOf(run: OwnedRun, driver: Driver, child: Child): CallingStep {
  const attempt = callingAttempt(run.journal.state, child);
  if (!attempt) return { run, driver };
  const work = new Work(run, attempt, new AbortController().signal, driver);
  return { run, driver, work, ...pushBackOf(work.state, work.node, run.caller) };
}

/** Performs a `stop`: records the request in the child's journal. The `drive` that follows runs its handlers. */
export async function stopChild(run: OwnedRun, stop: Operation, driver: Driver): Promise<ChildOperationResult> {
  const { number: operation, child, signal } = stop;
  if (!child) throw new Error(`operation ${operation} has no child`);
  // A repeated stop, as after a crash, would cut short the child's clean-up handlers.
  const request = ({ status, parentStop }: RunState): Fact[] =>
    isFinished(status) || parentStop === operation || parentStop === 'any'
      ? []
      : [{ type: 'run.stopped', signal, parentOperation: operation }];
  // A busy child would win every race for its journal, so its driver is asked first.
  const own = [...driver.dependents].find(({ journal }) => journal.state.origin.id === child.id);
  if (own) await Promise.race([own.record(request(own.journal.state)), own.drive().catch(() => {})]);
  await withChild(run, driver, child, async (journal) => {
    for (const fact of request(journal.state)) journal.stage(fact);
    await commitAndLog(journal);
  }).catch((error) => {
    // The `drive` meets the same fault, and reports it.
    if (error instanceof StoreFailure) throw error;
  });
  return { type: 'stop.ended', operation };
}

/** Opens the child's journal and calls `use`. Retries if the store is unavailable or another commit comes first. */
function withChild<T>(run: OwnedRun, driver: Driver, { id }: Child, use: (child: Journal) => Promise<T>): Promise<T> {
  const openAndUse = async (): Promise<T> => {
    const journal = await openChild(run, id);
    if (!journal) throw new Failure(`child run ${id} has been deleted`);
    checkMayChange(run.engine, driver);
    return use(journal);
  };
  return driver.withStoreRetry(() => retryOnConflict(openAndUse, Number.POSITIVE_INFINITY));
}
