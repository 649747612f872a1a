import { join } from 'node:path';
import { messageOf } from '../../values/failure.ts';
import type { OwnedRun } from '../drive/owned-run.ts';
import { noteStartOfWork } from '../evidence/start-of-work.ts';
import { changesSinceBefore, forgetTreeBefore, noteTreeBefore } from '../evidence/watch-changes.ts';
import type { StepAttempt } from './body.ts';

const AFTER_STOP_MS = 5000;

/** Lets a coding agent work, and records which files it changed, also when it fails or is stopped. */
export async function asAgentWork<T>(attempt: StepAttempt, act: () => Promise<T>): Promise<T> {
  const { work, place, signal, step } = attempt;
  const operation = work.operation.number;
  const scratch = join(work.state.origin.places.evidenceDir, `attempt-${operation}`);
  // The agent's work matters more than the list of it.
  const warn = (error: unknown): undefined => {
    if (!signal.aborted)
      work.run.log.notice(`step "${step.name}": could not list the changed files: ${messageOf(error)}`);
  };
  await noteAgentDir(attempt);
  // An agent from before a crash may be halfway through its edits. The tree from before it is still on disk.
  if (!(await work.hasLaunched())) await noteTreeBefore(scratch, place.cwd, signal).catch(warn);
  try {
    return await act();
  } finally {
    const isRecorded = work.node.attempts.findLast((each) => each.operation === operation)?.changes !== undefined;
    if (work.launches > 0 && !isRecorded) {
      const changes = await changesSinceBefore(
        scratch,
        signal.aborted ? AbortSignal.timeout(AFTER_STOP_MS) : signal,
      ).catch(warn);
      if (changes) await work.driver.record([{ type: 'files.changed', operation, changes }]);
    }
    await forgetTreeBefore(scratch).catch(warn);
  }
}

/** A review in this run, or in any run above it, shows what changed in the directory from here on. */
async function noteAgentDir({ work, place, agentDirs, signal }: StepAttempt): Promise<void> {
  agentDirs.add(place.cwd);
  if (work.node.agentDirs?.has(place.cwd)) return;
  const dirs: string[] = [];
  for (let run: OwnedRun | undefined = work.run; run; run = run.caller?.run) {
    dirs.push(run.journal.state.origin.places.evidenceDir);
  }
  await noteStartOfWork(dirs, place.cwd, signal);
}
