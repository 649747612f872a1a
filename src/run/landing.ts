import { isCodingAgent } from '../workflow/step.ts';
import { noteReplacedFiles } from './apply-binding.ts';
import { bindingsBefore } from './binding.ts';
import type { EventOf, Fact } from './events.ts';
import { ancestorsOf, withDescendants } from './graph.ts';
import { isApproved, type StepNode } from './node.ts';
import { noteGiven } from './pull-request.ts';
import { pushBack } from './push-back.ts';
import type { RunState } from './state.ts';
import { type Revision, replaceFiles, WORKSPACE } from './workspace.ts';

export const MAX_RETURNS = 3;

/** The files of the workspace, as a person approved them. */
export interface Approval extends Revision {
  readonly node: StepNode;
  /** The round showed no change, as the review of a plan does. */
  readonly isEmpty: boolean;
  /** A step after the approval in which a coding agent has worked. */
  readonly laterAgent?: StepNode;
}

/** The latest approval of the workspace that this step depends on. */
export function approvalBefore(state: RunState, node: StepNode): Approval | undefined {
  const approvals = bindingsBefore(state, node)
    .sort((a, b) => b.approvedAt - a.approvedAt)
    .flatMap((binding) => binding.trees.flatMap((tree) => (tree.checkout === WORKSPACE ? { binding, ...tree } : [])));
  const [latest] = approvals;
  if (!latest?.head) return undefined;
  const { binding, head: base, tree, start } = latest;
  const hasWorkedSince = ({ attempts }: StepNode): boolean =>
    attempts.some(({ startedAt, result }) => startedAt >= binding.approvedAt && result?.agentDirs?.includes(WORKSPACE));
  const laterAgent = [...binding.followers].find(hasWorkedSince);
  return { node: binding.node, base, tree, isEmpty: tree === start, laterAgent };
}

/** The step that wrote the change: the last coding agent before this one, or else the target of a task's push-back. */
export function authorBefore(state: RunState, node: StepNode): StepNode | undefined {
  const before = [...(state.agent ? state.steps.nodes.values() : ancestorsOf(node))]
    .filter(({ status }) => status !== 'skipped' && status !== 'not_started')
    .sort((a, b) => (b.pass.settledAt ?? 0) - (a.pass.settledAt ?? 0));
  const agent = before.find(({ step, agentDirs }) => isCodingAgent(step) || agentDirs?.has(WORKSPACE));
  const targets = before.flatMap(({ step: { body } }) => (body.kind === 'task' && body.pushBack?.rewindTo) || []);
  return agent ?? node.graph.nodes.get(targets[0] ?? '');
}

/** The step to which work that cannot land goes back. In an agent DAG there is none, since its model decides. */
function returnTarget(state: RunState, node: StepNode): StepNode | undefined {
  const isSpent = state.returns >= MAX_RETURNS && !node.pass.result?.given;
  return state.agent || isSpent ? undefined : authorBefore(state, node);
}

/** The fact that sends the work back, if the step's last attempt asked for that. */
export function returnOf(state: RunState, node: StepNode): Fact | undefined {
  const { feedback, error = '' } = node.pass.result ?? {};
  const target = feedback === undefined ? undefined : returnTarget(state, node);
  return target && feedback !== undefined
    ? { type: 'step.returned', node: node.id, target: target.step.name, reason: error, feedback }
    : undefined;
}

/** It is a push-back that no person made, and it outdates the approvals that it resets. */
export function applyReturn(state: RunState, node: StepNode, event: EventOf<'step.returned'>): void {
  const { target, reason, feedback, at } = event;
  const { conflicted, given } = node.pass.result ?? {};
  if (given && state.workspace) noteGiven(state.workspace, given);
  else state.returns += 1;
  // Only now, so that no crash or stop leaves a conflict in the workspace with nobody to resolve it.
  if (conflicted && state.workspace) {
    replaceFiles(state.workspace, conflicted);
    for (const path of conflicted.conflicts) state.workspace.conflicts.add(path);
  }
  for (const each of withDescendants([node.graph.nodes.get(target) ?? node])) {
    const round = isApproved(each) ? each.rounds.at(-1) : undefined;
    if (round) round.outdated = { reason, cause: 'returned', at };
  }
  pushBack(state, node, { target, actor: { name: node.id, id: '' }, input: { feedback }, at });
  noteReplacedFiles(state, node.graph.nodes.get(target) ?? node);
}
