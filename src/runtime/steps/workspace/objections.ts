import { checkedAmong, lastPassedTree, outcomeOf } from '../../../run/checks.ts';
import { type CheckOutcome, detailsOf, isBlocking } from '../../../run/judgement.ts';
import type { Approval } from '../../../run/landing.ts';
import { whyUnfinished } from '../../../run/unfinished-work.ts';
import type { Revision } from '../../../run/workspace.ts';
import { Failure } from '../../../values/failure.ts';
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
  for (const node of checkedAmong(upstreamOf(work.state).before(work.node))) {
    const latest = node.checks?.latest;
    const known = lastPassedTree(node) === tree && latest?.tree === tree ? latest : undefined;
    outcomes.push(...(await runCommandChecks(work, node, tree, (command) => outcomeOf(known, command))));
    if (outcomes.some(isBlocking)) break;
  }
  return outcomes;
}

async function conflictMarkers(work: Work, workspace: RunWorkspace, tree: string): Promise<Objection[]> {
  const { withMarkers } = await work.run.engine.privateCheckouts();
  const files = await withMarkers(workspace.directory.repo, tree, [...workspace.facts.conflicts]);
  const output = `These files still have conflict markers:\n${files.join('\n')}`;
  return files.length > 0 ? [{ name: 'the search for conflict markers', output }] : [];
}
