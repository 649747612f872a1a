import { timeoutSignal } from '../../../process/clock.ts';
import type { Result } from '../../../run/events.ts';
import { MAX_LISTED_FILES } from '../../../run/evidence.ts';
import { WORKSPACE } from '../../../run/workspace.ts';
import { Failure, messageOf, StoreFailure } from '../../../values/failure.ts';
import { isCodingAgent } from '../../../workflow/step.ts';
import type { Work } from '../../context/work.ts';
import { writeNewLessons } from './lessons.ts';
import { RunWorkspace } from './run-workspace.ts';

const AFTER_STOP_MS = 30_000;

/** Performs an operation of a step in the workspace, and snapshots what it did, also if it fails or is stopped. */
export async function inWorkspace(work: Work, act: () => Promise<Result>): Promise<Result> {
  const { kind, node } = work.operation;
  const workspace = await RunWorkspace.of(work);
  // A drift check reads the journal if there is no directory, and other steps only have steps of their own run.
  const isNested = kind === 'attempt' && ['foreach', 'child', 'director'].includes(node?.step.body.kind ?? '');
  if (!workspace || kind === 'drift-check' || kind === 'snapshot' || isNested) return act();
  if (kind === 'attempt' && !work.signal.aborted) await checkNothingIsLost(work, workspace);
  if (!work.signal.aborted) await workspace.prepare();
  if (!work.signal.aborted) await writeNewLessons(work, workspace);
  const before = workspace.facts.snapshot.tree;
  const result = await act();
  if (result.type !== 'attempt.ended' && result.type !== 'check.ended') return result;
  try {
    await snapshotAfter(work, result, before);
    return result;
  } catch (error) {
    if (error instanceof StoreFailure || result.type !== 'attempt.ended') throw error;
    if (result.outcome !== 'succeeded') return result;
    return { ...result, outcome: 'failed', exitCode: 1, error: `its work could not be kept: ${messageOf(error)}` };
  }
}

/** A command that an earlier engine started may have succeeded, but what it wrote went with its directory. */
async function checkNothingIsLost(work: Work, { directory, facts }: RunWorkspace): Promise<void> {
  if (!work.isAdopted || work.operation.wasElsewhere || (await directory.holds(facts.snapshot))) return;
  if (!(await work.hasLaunched())) return;
  const reason = 'interrupted: the workspace was lost while no process had the run';
  work.noteInterruption(reason);
  throw new Failure(reason);
}

async function snapshotAfter(work: Work, result: Result, before: string): Promise<void> {
  const { engine } = work.run;
  const workspace = await RunWorkspace.of(
    work,
    work.signal.aborted ? timeoutSignal(engine.clock, AFTER_STOP_MS) : undefined,
  );
  const reading = await workspace?.save();
  if (!workspace) return;
  if (!reading && !engine.files.exists(workspace.directory.layout.checkout))
    throw new Failure('the workspace was removed while the step ran');
  const operation = work.operation.number;
  const record = work.node.attempts.findLast((each) => each.operation === operation);
  const isAgent =
    result.type === 'attempt.ended' && result.agentDirs?.includes(WORKSPACE) && isCodingAgent(work.node.step);
  if (!reading || !isAgent || record?.changes) return;
  const found = await workspace.directory.filesChanged(record?.treeBefore ?? before, reading.tree);
  // A reviewer's lesson is written once the attempt has begun, and is not the agent's work.
  const files = found.filter(({ path, change }) => change !== 'added' || !workspace.facts.lessons.written.has(path));
  const changes = { count: files.length, files: files.slice(0, MAX_LISTED_FILES) };
  await work.driver.record([{ type: 'files.changed', operation, changes }]);
}
