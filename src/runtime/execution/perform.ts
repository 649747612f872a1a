import type { Result } from '../../run/events.ts';
import { withEnclosing } from '../../run/node.ts';
import type { Operation } from '../../run/state.ts';
import { Failure, messageOf, StoreFailure } from '../../values/failure.ts';
import type { OwnedRun } from '../context/owned-run.ts';
import { Work } from '../context/work.ts';
import type { Driver } from '../driver/driver.ts';
import { runAttempt } from '../steps/attempt.ts';
import { checkPreconditions, checkRepeat } from '../steps/checks.ts';
import { meterUnreplayedAgent } from '../steps/meter.ts';
import { asSeenBy } from '../steps/workspace/copies.ts';

/** Does the I/O that an intent asked for. Any error becomes the operation's result, except a failure of the store. */
export async function perform(
  run: OwnedRun,
  operation: Operation,
  signal: AbortSignal,
  driver: Driver,
): Promise<Result> {
  const work = new Work(asSeenBy(run, operation.node), operation, signal, driver);
  const result = await resultOf(work);
  await work.endLeftovers();
  if (work.isAdopted && work.launches === 0) await meterUnreplayedAgent(work);
  return work.interruption && !signal.aborted ? asInterrupted(work, result, work.interruption) : result;
}

/** Whatever was concluded from a command whose outcome is unknown is dropped. An attempt that got over it stands. */
function asInterrupted(work: Work, result: Result, reason: string): Result {
  if (result.type !== 'attempt.ended') {
    const hasFailed = 'verdict' in result && result.verdict === 'error';
    return { ...(hasFailed ? result : failureOf(work, new Failure(reason))), interrupted: true };
  }
  if (result.outcome !== 'failed') return result;
  const error = result.feedback === undefined ? result.error : reason;
  return { ...result, error, feedback: undefined, interrupted: true };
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
  const { run, operation } = work;
  if (run.environment.workspaceDir === undefined) return actOn(work);
  if (operation.kind !== 'workspace')
    return (await import('../steps/workspace/step-work.ts')).inWorkspace(work, () => actOn(work));
  const { tendWorkspace } = await import('../steps/workspace/lifecycle.ts');
  return { type: 'workspace.ended', operation: operation.number, ...(await tendWorkspace(work)) };
}

async function actOn(work: Work): Promise<Result> {
  const { operation } = work;
  const { number } = operation;
  if (awaitsRootContainer(work)) {
    work.prepare();
    await (await import('../containers/run-containers.ts')).rootContainer(work.run, work.signal);
  }
  switch (operation.kind) {
    case 'preconditions':
      return { type: 'preconditions.ended', operation: number, ...(await checkPreconditions(work)) };
    case 'attempt':
      return { type: 'attempt.ended', operation: number, ...(await runAttempt(work)) };
    case 'check': {
      const { checks } = work.node.step;
      const checking = checks
        ? (await import('../steps/judge/judge-step.ts')).judgeStep(work, checks)
        : checkRepeat(work);
      return { type: 'check.ended', operation: number, ...(await checking) };
    }
    case 'round':
      return {
        type: 'round.opened',
        operation: number,
        ...(await (await import('../steps/round.ts')).openRound(work)),
      };
    case 'drift-check': {
      const { checkDrift } = await import('../steps/drift.ts');
      return { type: 'drift-check.ended', operation: number, findings: await checkDrift(work) };
    }
    case 'snapshot': {
      const { takeSnapshots } = await import('../steps/drift.ts');
      return { type: 'snapshot.ended', operation: number, left: await takeSnapshots(work) };
    }
    default:
      throw new Error(`a ${operation.kind} operation belongs to no step`);
  }
}

/** A step on the host may use a service in it too. But a handler must be able to report that it did not start. */
function awaitsRootContainer({ run, state, operation: { kind, node }, isAdopted, signal }: Work): boolean {
  if (!state.workflow.containers?.root || isAdopted || signal.aborted) return false;
  if ((kind !== 'attempt' && kind !== 'preconditions') || run.engine.script?.hasRealSteps === false) return false;
  // The workspace that it mounts is not made ready for a step that only has other steps run.
  if (run.environment.workspaceDir && ['foreach', 'child', 'director'].includes(node?.step.body.kind ?? ''))
    return false;
  return !node || withEnclosing(node).at(-1)?.graph !== state.handlers;
}

function failureOf({ run, operation, signal }: Work, thrown: unknown): Result {
  if (thrown instanceof StoreFailure) throw thrown;
  const { number } = operation;
  const isExpected = thrown instanceof Failure || signal.aborted || (thrown instanceof Error && 'syscall' in thrown);
  if (!isExpected && thrown instanceof Error) run.log.notice(`unexpected error: ${thrown.stack}`, 'error');
  const error = messageOf(thrown);
  if (operation.kind === 'workspace') {
    const verb = operation.purpose === 'open' ? 'opened' : 'put away';
    return { type: 'workspace.ended', operation: number, error: `the workspace could not be ${verb}: ${error}` };
  }
  if (operation.kind === 'round') return { type: 'round.failed', operation: number, error };
  if (operation.kind === 'drift-check') return { type: 'drift-check.ended', operation: number, findings: [], error };
  // With no snapshot, whatever the steps have changed is shown to a person again.
  if (operation.kind === 'snapshot') return { type: 'snapshot.ended', operation: number, left: [] };
  if (operation.kind === 'attempt') {
    return {
      type: 'attempt.ended',
      operation: number,
      outcome: signal.aborted ? 'aborted' : 'failed',
      exitCode: 1,
      error,
    };
  }
  const type = operation.kind === 'check' ? 'check.ended' : 'preconditions.ended';
  return { type, operation: number, verdict: signal.aborted ? 'aborted' : 'error', error };
}
