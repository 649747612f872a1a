import { chooseFilesystem, type Errand, tracesForChild } from '../../../run/lanes.ts';
import { Failure } from '../../../values/failure.ts';
import { belongsElsewhere } from '../../drive/take-run.ts';
import type { Journal } from '../../journal/journal.ts';
import type { StepAttempt } from '../body.ts';
import { listed, reportApart } from './apart.ts';
import { errandOf } from './errand.ts';
import type { ChildCall } from './run-child.ts';
import { tracesFor } from './traces.ts';

/** Binds a new child to the filesystem that has the files which it is to work on, if any has. */
export async function placeChild(attempt: StepAttempt, call: ChildCall, child: Journal): Promise<void> {
  await place(attempt, await errandOf(attempt.work.node, call, child.state), child);
}

/** The same for a run that `dag.enqueue` makes, of which its maker keeps a note for after a push-back. */
export async function placeQueued(attempt: StepAttempt, call: ChildCall, run: Journal): Promise<void> {
  const { work } = attempt;
  const errand = await errandOf(work.node, call, run.state);
  await place(attempt, errand, run);
  const { name, id } = run.state.origin;
  if (errand.dirs.length > 0) await work.driver.record([{ type: 'child.queued', run: { ...errand, name, id } }]);
}

async function place(attempt: StepAttempt, errand: Errand, child: Journal): Promise<void> {
  const { run } = attempt.work;
  const traces = await tracesFor(attempt.work, errand);
  const { filesystem, unseen, seesEdits, isTorn } = chooseFilesystem(traces, errand, child.state.selector);
  const { name, parent } = child.state.origin;
  if (isTorn) {
    throw new Failure(
      `coding agents have edited the working_dir of "${name}" on several filesystems (${listed([...unseen, filesystem])}), ` +
        'and it can see only one; bring the edits together, say where with `reprise move --from --to`, and retry',
    );
  }
  if (filesystem) child.stage({ type: 'run.bound', filesystem });
  for (const trace of tracesForChild(traces, errand)) child.stage({ type: 'child.bound', trace });

  const mayStay = !belongsElsewhere(run.engine, child, parent && { run });
  const here = mayStay ? run.engine.site?.filesystem : undefined;
  const hasEditsHere = here !== undefined && unseen.includes(here);
  // A queued run could otherwise be taken by any machine's scheduler.
  if (hasEditsHere && !parent) child.stage({ type: 'run.bound', filesystem: here });
  reportApart(attempt, 'its child', {
    missed: unseen.filter((each) => each !== here),
    startsAfresh: errand.hasAgent === true && !seesEdits && !hasEditsHere,
  });
}
