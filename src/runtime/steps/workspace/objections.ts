import { checkedAmong, commandsOf, lastPassedTree, outcomeOf } from '../../../run/checks.ts';
import { type CheckOutcome, detailsOf, isBlocking } from '../../../run/judgement.ts';
import type { Approval } from '../../../run/landing.ts';
import { checkedByChild, whyUnfinished, withStepsInside } from '../../../run/unfinished-work.ts';
import type { Revision } from '../../../run/workspace.ts';
import { Failure } from '../../../values/failure.ts';
import { hasReference } from '../../../values/references.ts';
import type { Step } from '../../../workflow/step.ts';
import { upstreamOf } from '../../context/owned-run.ts';
import type { Work } from '../../context/work.ts';
import { runCommandChecks } from '../command-checks.ts';
import { Hooks, type Objection } from './hooks.ts';
import { isInWorkspace } from './owner.ts';
import { RunWorkspace } from './run-workspace.ts';

/** What would keep the work in this directory from landing, whatever its checks say. A hook may change files. */
export async function objectionsTo(work: Work, cwd: string): Promise<Objection[]> {
  const workspace = isInWorkspace(work.run, cwd) ? await RunWorkspace.of(work) : undefined;
  if (!workspace) return [];
  const { base, tree, secretFiles } = await workspace.current();
  if (secretFiles.length > 0) return [secretsIn(secretFiles)];
  const markers = await conflictMarkers(work, workspace, tree);
  if (markers.length > 0) return markers;
  const { treeOf } = await work.run.engine.privateCheckouts();
  if (tree === (await treeOf(workspace.directory.repo, base))) return [];
  const { objection } = await (await Hooks.open(work, workspace, base, false)).preCommit({ base, tree });
  return objection ? [objection] : [];
}

function secretsIn(files: readonly string[]): Objection {
  const output = `These files hold a secret. Take it out, or delete them:\n${files.join('\n')}`;
  return { name: 'the search for secrets', output };
}

/** Throws if work that no person has reviewed is not whole. Another try of the landing would not change that. */
export function refuseUnfinished(work: Work, secretFiles: readonly string[]): void {
  const unfinished = whyUnfinished(upstreamOf(work.state).before(work.node));
  const reason = secretFiles.length > 0 ? `there is a secret in ${secretFiles.join(', ')}` : unfinished;
  if (reason) throw new Failure(`the change cannot land without a review: ${reason}`);
}

/** Why a tree that no person has seen as it is now cannot land. The workspace holds that tree. */
export async function objectionsAtLanding(
  work: Work,
  workspace: RunWorkspace,
  { base, tree }: Revision,
  approval?: Approval,
): Promise<Objection[]> {
  if (workspace.setupFailure) return [{ name: 'the set-up', output: workspace.setupFailure }];
  const markers = approval ? [] : await conflictMarkers(work, workspace, tree);
  if (markers.length > 0) return markers;
  const outcomes = await commandOutcomes(work, tree);
  if (outcomes.length > 0) await workspace.record({ type: 'landing.checked', base, tree, outcomes });
  return outcomes.filter(isBlocking).map((failure) => ({ name: failure.name, output: detailsOf(failure) }));
}

/** Runs the command checks of the steps before this one, unless they have passed on this very tree. */
async function commandOutcomes(work: Work, tree: string): Promise<CheckOutcome[]> {
  const outcomes: CheckOutcome[] = [];
  const seen = new Set<Step>();
  for (const node of checkedAmong(withStepsInside(upstreamOf(work.state).before(work.node)))) {
    if (seen.has(node.step) && isSameForEveryItem(node.step)) continue;
    seen.add(node.step);
    const latest = node.checks?.latest;
    const known = lastPassedTree(node) === tree && latest?.tree === tree ? latest : undefined;
    outcomes.push(...(await runCommandChecks(work, node, tree, (command) => outcomeOf(known, command))));
    if (outcomes.some(isBlocking)) break;
  }
  return outcomes;
}

/** A loop of a hundred items need not run its one test suite a hundred times. */
function isSameForEveryItem(step: Step): boolean {
  return ![...commandsOf(step), step.workingDir ?? '', ...step.env.map(({ value }) => value)].some(hasReference);
}

/** A rebased change goes back to a child whose checks have not seen it, since the landing cannot run those. */
export function uncheckedByChild(work: Work): { reason: string; advice: string } | undefined {
  const caller = checkedByChild(upstreamOf(work.state).before(work.node));
  const advice = 'The base has moved, and the files now include that. Change nothing unless the checks fail.';
  return caller && { reason: `the checks of the child of "${caller.id}" have not run since the rebase`, advice };
}

async function conflictMarkers(work: Work, workspace: RunWorkspace, tree: string): Promise<Objection[]> {
  const { withMarkers } = await work.run.engine.privateCheckouts();
  const files = await withMarkers(workspace.directory.repo, tree, [...workspace.facts.conflicts]);
  const output = `These files still have conflict markers:\n${files.join('\n')}`;
  return files.length > 0 ? [{ name: 'the search for conflict markers', output }] : [];
}
