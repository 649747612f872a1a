import { childOf, isAtRest } from '../../../run/children.ts';
import type { RunState } from '../../../run/state.ts';
import { describeUnavailable } from '../../../run/unavailable-agent.ts';
import { Failure } from '../../../values/failure.ts';
import type { ChildCall, StepAttempt } from '../../context/step-attempt.ts';
import { type ChildOutcome, readChild } from './read-child.ts';
import { startChild } from './start-child.ts';

/** Blocks the attempt until one of the children is at rest. If the attempt times out, they are all stopped. */
export async function untilOneRests({ work, signal }: StepAttempt, ids: readonly string[]): Promise<void> {
  const hasRested = (state: RunState): boolean => ids.some((id) => isAtRest(childOf(state, id)));
  if (hasRested(work.state)) return;
  const { number: operation } = work.operation;
  const stopOnTimeout = (): void => {
    // Only a timeout needs recording. Every other reason to abort came from the journal.
    if (!work.signal.aborted) void work.driver.record([{ type: 'children.timed-out', operation }]);
  };
  if (signal.aborted && !work.state.operations.get(operation)?.childrenTimedOut) stopOnTimeout();
  signal.addEventListener('abort', stopOnTimeout);
  await work.driver.until(work.operation, hasRested).finally(() => signal.removeEventListener('abort', stopOnTimeout));
}

/** Runs a workflow to its end for an action, which cannot be suspended or parked. */
export async function runTool(attempt: StepAttempt, call: ChildCall): Promise<ChildOutcome> {
  const { work, signal } = attempt;
  const id = await startChild(attempt, call);
  const rested = untilOneRests(attempt, [id]);
  await (work.run.engine.cluster?.slots?.lendDuring(attempt, rested) ?? rested);
  const { error, stoppedAt } = childOf(work.state, id);
  if (error) throw new Failure(error);
  const outcome = await readChild(attempt, call, id);
  if (stoppedAt === undefined || signal.aborted) return outcome;
  if (outcome.unavailableAgent)
    throw new Failure(`${describeUnavailable(outcome.unavailableAgent)}, and a tool cannot wait for that`);
  throw new Failure(`workflow "${outcome.name}" was stopped at an approval gate: a tool cannot wait for a person`);
}
