import { candidatesOf, numberOf, type OfferedCandidate } from '../../../run/best-of.ts';
import type { StepNode } from '../../../run/node.ts';
import { Failure } from '../../../values/failure.ts';
import type { TreeRequest } from '../../../workspace/evidence/record-tree.ts';
import type { Work } from '../../context/work.ts';
import { RunWorkspace } from '../workspace/run-workspace.ts';
import { whyFailed } from './run-candidates.ts';

/** Records each candidate's files as evidence, with how its work went, for the round that chooses among them. */
export async function offerCandidates(work: Work, owner: StepNode, request: TreeRequest): Promise<OfferedCandidate[]> {
  const { recordRevision } = await work.run.engine.privateCheckouts();
  const offered: OfferedCandidate[] = [];
  for (const node of candidatesOf(owner)) {
    const workspace = await RunWorkspace.ofCandidate(work, node);
    if (!workspace) throw new Failure('the run has no workspace');
    const { snapshot, branch, handEdits, lessons } = workspace.facts;
    const { repo } = await workspace.refs();
    const shown = { ...snapshot, repo, snapshots: workspace.directory.snapshots, branch, handEdits };
    const { startedAt = 0, endedAt = startedAt } = node.pass;
    offered.push({
      number: numberOf(node),
      name: node.step.name,
      error: whyFailed(node),
      files: await recordRevision(request, { ...shown, lessons: lessons.written }),
      checks: { node: node.id, tree: snapshot.tree, outcomes: node.checks?.latest?.outcomes ?? [] },
      durationMs: endedAt - startedAt,
      spend: node.spend,
    });
  }
  return offered;
}
