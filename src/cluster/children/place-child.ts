import { type ChildSpec, chooseFilesystem, locationsForChild, overlaps } from '../../run/file-locations.ts';
import type { ChildCall, StepAttempt } from '../../runtime/context/step-attempt.ts';
import { belongsElsewhere } from '../../runtime/execution/take-run.ts';
import type { Journal } from '../../runtime/journal/journal.ts';
import { Failure } from '../../values/failure.ts';
import { isCodingAgent } from '../../workflow/step.ts';
import { childSpecOf, isAfterPushBack, locationsFor, spellingsOf } from './file-locations.ts';

/** Binds a new run to the filesystem that has the files which it is to work on, if any has. */
export async function placeRun(attempt: StepAttempt, call: ChildCall, run: Journal): Promise<void> {
  const { work } = attempt;
  const { workflow, origin, selector } = run.state;
  const sharesWorkspace = origin.parent && !workflow.workspace && !/^[/~]/.test(workflow.workingDir ?? '');
  if (sharesWorkspace && work.run.environment.workspaceDir) {
    if (!selector) return;
    throw new Failure(
      `"${origin.name}" works in its parent's workspace, so it cannot go to another worker; ` +
        "put worker_selector at the parent's root, or give the child a workspace or an absolute working_dir",
    );
  }
  const spec = await childSpecOf(work.node, call, run.state);
  await placeNearFiles(attempt, spec, run);
  // An enqueued run has no parent, so the run that created it records it, to find its files after a push-back.
  const { name, id, parent } = run.state.origin;
  if (!parent && spec.dirs.length > 0) await work.driver.record([{ type: 'child.queued', run: { ...spec, name, id } }]);
}

async function placeNearFiles(attempt: StepAttempt, spec: ChildSpec, child: Journal): Promise<void> {
  const { run } = attempt.work;
  const locations = await locationsFor(attempt.work, spec);
  const { filesystem, unseen, seesEdits, isAmbiguous } = chooseFilesystem(locations, spec, child.state.selector);
  const { name, parent } = child.state.origin;
  if (isAmbiguous) {
    throw new Failure(
      `coding agents have edited the working_dir of "${name}" on several filesystems (${listed([...unseen, filesystem])}), ` +
        'and it can see only one; bring the edits together, say where with `reprise move --from --to`, and retry',
    );
  }
  if (filesystem) child.stage({ type: 'run.bound', filesystem });
  for (const location of locationsForChild(locations, spec)) child.stage({ type: 'child.bound', trace: location });

  const mayStay = !belongsElsewhere(run.engine, child, parent !== undefined);
  const here = mayStay ? run.engine.cluster?.site.filesystem : undefined;
  const hasEditsHere = here !== undefined && unseen.includes(here);
  // A queued run could otherwise be taken by any machine's scheduler.
  if (hasEditsHere && !parent) child.stage({ type: 'run.bound', filesystem: here });
  reportMissedEdits(attempt, 'its child', {
    missed: unseen.filter((each) => each !== here),
    startsAfresh: spec.hasAgent === true && !seesEdits && !hasEditsHere,
  });
}

/** Reports a step of the parent that works in a directory which a child's agent has edited on another machine. */
export async function checkOwnStep(attempt: StepAttempt): Promise<void> {
  const { work, step, context } = attempt;
  const { engine } = work.run;
  if (!work.state.fileLocations && !work.state.queuedRuns) return;
  const isInWorkDir = context.cwd === work.state.origin.places.workDir;
  if (isInWorkDir || !['run', 'exec', 'action'].includes(step.body.kind)) return;
  if (work.isAdopted && (await work.hasLaunched())) return;

  const dirs = spellingsOf(engine, context.cwd);
  const edits = (await locationsFor(work, { dirs })).filter(
    (location) => location.hasAgent && overlaps(location.dirs, dirs),
  );
  const edited = new Set(edits.map(({ filesystem }) => filesystem));
  const seesEdits = edited.delete(engine.cluster?.site.filesystem ?? '');
  reportMissedEdits(attempt, 'it', { missed: [...edited], startsAfresh: isCodingAgent(step) && !seesEdits });
}

interface MissedEdits {
  /** The filesystems with a coding agent's edits that the work will not see. */
  readonly missed: readonly string[];
  /** The work is a coding agent's, and its filesystem has no earlier agent's edits. */
  readonly startsAfresh: boolean;
}

/** Warns that work will not see an agent's edits. Throws if it would apply push-back feedback without them. */
function reportMissedEdits({ work, step }: StepAttempt, subject: string, { missed, startsAfresh }: MissedEdits): void {
  if (missed.length === 0) return;
  if (startsAfresh && isAfterPushBack(work)) {
    throw new Failure(
      `${subject} would apply feedback without a coding agent's edits, which are on ${listed(missed)}; ` +
        'put the run and the edits on one filesystem with `reprise move --from --to`, and retry',
    );
  }
  work.run.log.notice(`step "${step.name}": ${subject} runs apart from a coding agent's edits on ${listed(missed)}`);
}

function listed(filesystems: readonly (string | undefined)[]): string {
  return filesystems.map((each) => `"${each}"`).join(', ');
}
