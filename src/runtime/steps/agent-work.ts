import { join } from 'node:path';
import { timeoutSignal } from '../../process/clock.ts';
import { MAX_LISTED_FILES } from '../../run/evidence.ts';
import { WORKSPACE } from '../../run/workspace.ts';
import { messageOf } from '../../values/failure.ts';
import { allSteps } from '../../workflow/all-steps.ts';
import { type OwnedRun, withParentRuns } from '../context/owned-run.ts';
import type { StepAttempt } from '../context/step-attempt.ts';
import { freezeDotenv } from '../environment/frozen-dotenv.ts';
import { evidenceSecrets } from './evidence-secrets.ts';
import { isInWorkspace } from './workspace/owner.ts';

const AFTER_STOP_MS = 5000;

/** Lets a coding agent work, and records which files it changed, also when it fails or is stopped. */
export async function asAgentWork<T>(attempt: StepAttempt, act: () => Promise<T>): Promise<T> {
  const { work, context, signal, step } = attempt;
  freezeDotenv(work.run, context.cwd);
  // A workspace is snapshotted around every step.
  if (isInWorkspace(work.run, context.cwd)) {
    attempt.agentDirs.add(WORKSPACE);
    return act();
  }
  const { engine } = work.run;
  const workspace = await engine.workspace();
  const operation = work.operation.number;
  const scratch = join(work.state.origin.places.evidenceDir, `attempt-${operation}`);
  // A failure to list the changed files must not fail the step.
  const warn = (error: unknown): undefined => {
    if (!signal.aborted)
      work.run.log.notice(`step "${step.name}": could not list the changed files: ${messageOf(error)}`);
  };
  const noted = { id: `${work.state.origin.key}-${operation}`, cwd: context.cwd, dirs: reviewingDirs(work.run) };
  // The round reports a checkout that cannot be read.
  await workspace.noteAttemptStart(noted, signal).catch(() => signal.throwIfAborted());
  await noteAgentDir(attempt, noted.dirs);
  // An agent from before a crash may be halfway through its edits. The tree from before it is still on disk.
  if (!(await work.hasLaunched())) await workspace.noteTreeBefore(scratch, context.cwd, signal).catch(warn);
  try {
    return await act();
  } finally {
    const isRecorded = work.node.attempts.findLast((each) => each.operation === operation)?.changes !== undefined;
    const ending = signal.aborted ? timeoutSignal(engine.clock, AFTER_STOP_MS) : signal;
    if (!isRecorded) {
      const changed = work.launches > 0 ? await workspace.changesSinceBefore(scratch, ending).catch(warn) : [];
      const files = await workspace
        .noteAttemptEnd(noted, changed, evidenceSecrets(work.run), ending)
        .catch(() => changed);
      const changes = files && { count: files.length, files: files.slice(0, MAX_LISTED_FILES) };
      if (changes && work.launches > 0) await work.driver.record([{ type: 'files.changed', operation, changes }]);
    }
    await workspace.forgetTreeBefore(scratch).catch(warn);
  }
}

/** Records the directory's starting state, which reviews in this run and its ancestors compare against. */
async function noteAgentDir({ work, context, agentDirs, signal }: StepAttempt, dirs: readonly string[]): Promise<void> {
  agentDirs.add(context.cwd);
  if (work.node.agentDirs?.has(context.cwd)) return;
  await (await work.run.engine.workspace()).noteStartOfWork(dirs, context.cwd, signal, evidenceSecrets(work.run));
}

/** The evidence directories of this run and those above it, if they may come to a review. */
function reviewingDirs(run: OwnedRun): string[] {
  return withParentRuns(run).flatMap((each) =>
    mayBeReviewed(each) ? each.journal.state.origin.places.evidenceDir : [],
  );
}

/** A child on a shared store records its checkouts for a review that it may know nothing of. */
function mayBeReviewed({ files, journal: { state } }: OwnedRun): boolean {
  const { workflow, origin } = state;
  if (workflow.type === 'agent' || (files && origin.parent)) return true;
  return allSteps(workflow).some(({ body, approval, checks }) => body.kind === 'task' || approval || checks);
}
