import { withEnclosing } from '../../../run/node.ts';
import type { Operation } from '../../../run/state.ts';
import type { Writer } from '../../../workspace/private/directory.ts';
import type { Exclusion } from '../../../workspace/private/exclusions.ts';
import type { Work } from '../../context/work.ts';
import { RunWorkspace } from './run-workspace.ts';

/** Keeps the files that a check or a hook has just made, such as a coverage report, out of the workspace's change. */
export async function leaveOutByProducts(work: Work, writer: Writer): Promise<Exclusion[]> {
  // A check that was stopped has made files too.
  const workspace = await RunWorkspace.of(work, new AbortController().signal);
  if (!workspace || !worksAlone(work)) return [];
  const { directory } = workspace;
  return directory.exclusively(async () => {
    const { snapshot } = workspace.facts;
    return (await directory.holds(snapshot)) ? directory.leaveOutByProducts(snapshot, writer) : [];
  });
}

/** Leaves out what a check made in another run's baseline, in case the agent makes the same by running that check. */
export async function expectByProducts(work: Work, byProducts: readonly Exclusion[]): Promise<void> {
  const { directory } = (byProducts.length > 0 && (await RunWorkspace.of(work))) || {};
  await directory?.exclusively(() => directory.exclude(byProducts));
}

/** While another step works in the same directory, a new file may be that step's, and must not be lost. */
function worksAlone({ run, state, operation, node }: Work): boolean {
  if (run.candidate) return true;
  const around = withEnclosing(node);
  const isOwn = (each: Operation): boolean =>
    each.number === operation.number || around.some((outer) => outer === each.node);
  if (![...state.operations.values()].every(isOwn)) return false;
  // A run above has two operations for this one: the attempt of the calling step, and the drive.
  for (let inner = run; inner.caller && !inner.journal.state.workflow.workspace; inner = inner.caller.run)
    if (inner.caller.run.journal.state.operations.size > 2) return false;
  return true;
}
