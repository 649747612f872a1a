import { overlaps } from '../../../run/lanes.ts';
import type { StepAttempt } from '../body.ts';
import { reportApart } from './apart.ts';
import { isCodingAgent } from './errand.ts';
import { spellingsOf, tracesFor } from './traces.ts';

/** A parent's own step runs where the parent is, though a child may have edited its directory somewhere else. */
export async function checkOwnStep(attempt: StepAttempt): Promise<void> {
  const { work, step, place } = attempt;
  const { engine } = work.run;
  const isInWorkDir = place.cwd === work.state.origin.places.workDir;
  if (isInWorkDir || !['run', 'exec', 'action'].includes(step.body.kind)) return;
  if (work.isAdopted && (await work.hasLaunched())) return;

  const dirs = spellingsOf(engine, place.cwd);
  const edits = (await tracesFor(work, { dirs })).filter((trace) => trace.hasAgent && overlaps(trace.dirs, dirs));
  const edited = new Set(edits.map(({ filesystem }) => filesystem));
  const seesEdits = edited.delete(engine.site?.filesystem ?? '');
  reportApart(attempt, 'it', { missed: [...edited], startsAfresh: isCodingAgent(step) && !seesEdits });
}
