import type { Result } from '../../run/events.ts';
import type { Operation } from '../../run/state.ts';
import { Failure, messageOf, StoreFailure } from '../../values/failure.ts';
import type { Driver } from '../drive/driver.ts';
import type { OwnedRun } from '../drive/owned-run.ts';
import { runAttempt } from './attempt.ts';
import { checkPreconditions, checkRepeat } from './checks.ts';
import { Work } from './work.ts';

/** Does the I/O that an intent asked for. Whatever goes wrong, but for the store, becomes the operation's result. */
export async function perform(
  run: OwnedRun,
  operation: Operation,
  signal: AbortSignal,
  driver: Driver,
): Promise<Result> {
  const work = new Work(run, operation, signal, driver);
  const result = await resultOf(work);
  if (work.isAdopted && !operation.wasElsewhere) await work.endLeftovers();
  return result;
}

async function resultOf(work: Work): Promise<Result> {
  const { run, operation, signal, driver } = work;
  const failed = (thrown: unknown): Result => failureOf(work, thrown);
  const { files } = run;
  if (!files) return act(work).catch(failed);
  try {
    await files.ready(driver, signal);
    files.follow(operation);
    return await files.settle(operation, await act(work).catch(failed), driver, signal);
  } catch (thrown) {
    return failed(thrown);
  }
}

async function act(work: Work): Promise<Result> {
  const { operation } = work;
  const { number } = operation;
  switch (operation.kind) {
    case 'preconditions':
      return { type: 'preconditions.ended', operation: number, ...(await checkPreconditions(work)) };
    case 'attempt':
      return { type: 'attempt.ended', operation: number, ...(await runAttempt(work)) };
    case 'check':
      return { type: 'check.ended', operation: number, ...(await checkRepeat(work)) };
    case 'round':
      return { type: 'round.opened', operation: number, ...(await (await import('./round.ts')).openRound(work)) };
  }
}

function failureOf({ run, operation, signal }: Work, thrown: unknown): Result {
  if (thrown instanceof StoreFailure) throw thrown;
  const { number } = operation;
  const isExpected = thrown instanceof Failure || signal.aborted || (thrown instanceof Error && 'syscall' in thrown);
  if (!isExpected && thrown instanceof Error) run.log.notice(`unexpected error: ${thrown.stack}`, 'error');
  const error = messageOf(thrown);
  if (operation.kind === 'round') return { type: 'round.failed', operation: number, error };
  if (operation.kind === 'attempt') {
    return {
      type: 'attempt.ended',
      operation: number,
      outcome: signal.aborted ? 'aborted' : 'failed',
      exitCode: 1,
      error,
    };
  }
  return { type: `${operation.kind}.ended`, operation: number, verdict: signal.aborted ? 'aborted' : 'error', error };
}
