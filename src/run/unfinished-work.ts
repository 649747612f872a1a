import { workerOf } from './best-of.ts';
import { failureIn, whyStuck } from './checks.ts';
import { PROTECT } from './judgement.ts';
import { isApproved, type StepNode } from './node.ts';
import { isFailure } from './repeat.ts';
import { WORKSPACE } from './workspace.ts';

/**
 * Why the work of these steps may not land unreviewed even if their commands pass, as when `continue_on` has let a
 * stuck agent through.
 */
export function whyUnfinished(nodes: Iterable<StepNode>): string | undefined {
  const agents = agentsAmong(nodes);
  const node = agents.find((each) => !hasFinished(each) && !mayBeMended(each, each !== agents.at(-1)));
  return node ? describe(node) : (whyAnyUnfinished(agents.flatMap(stepsInside)) ?? inChildren(agents));
}

/** The same for the steps of a `foreach` or a child, each of which has to have finished by itself. */
export function whyAnyUnfinished(nodes: Iterable<StepNode>): string | undefined {
  const agents = agentsAmong(nodes);
  const node = agents.find((each) => !hasFinished(each));
  if (node) return describe(node);
  const inside = agents.flatMap(stepsInside);
  return inChildren(agents) ?? (inside.length > 0 ? whyAnyUnfinished(inside) : undefined);
}

/** The steps in which an agent has worked, in the order that they began. */
function agentsAmong(nodes: Iterable<StepNode>): StepNode[] {
  return [...nodes]
    .map(workerOf)
    .filter(({ step, pass, agentDirs }) => pass.result && (step.checks || agentDirs?.has(WORKSPACE)))
    .sort((a, b) => (a.pass.logs?.operation ?? 0) - (b.pass.logs?.operation ?? 0));
}

/** The steps, and those of their loops at any depth. Of a `best_of` step, only the candidate that was chosen. */
export function withStepsInside(nodes: Iterable<StepNode>): StepNode[] {
  return [...nodes].map(workerOf).flatMap((node) => [node, ...withStepsInside(stepsInside(node))]);
}

/** The first of the steps whose child run held the workspace to command checks. Only that child can run them again. */
export function checkedByChild(nodes: Iterable<StepNode>): StepNode | undefined {
  return withStepsInside(nodes).find(({ pass }) => pass.result?.hasChildChecks);
}

function stepsInside({ step, pass }: StepNode): StepNode[] {
  return step.body.kind === 'foreach' ? (pass.loop?.items.flatMap(({ nodes }) => [...nodes.values()]) ?? []) : [];
}

function inChildren(callers: readonly StepNode[]): string | undefined {
  return callers.map(({ pass }) => pass.result?.unfinishedWork).find(Boolean);
}

function describe(node: StepNode): string {
  return `"${node.id}" did not finish its work (${whyStuck(node) ?? node.pass.result?.error ?? node.status})`;
}

function hasFinished(node: StepNode): boolean {
  const { check, result } = node.attempts.at(-1) ?? {};
  if (!node.step.checks) return node.status === 'succeeded' && !(result && isFailure(result));
  return isApproved(node) || (check?.passed === true && !result?.question);
}

/** The landing runs the commands again, and so sees what later steps have mended. It runs no critic, nor `protect`. */
function mayBeMended({ step, attempts }: StepNode, hasLaterAgent: boolean): boolean {
  const { list = [], protect = [] } = step.checks ?? {};
  const { judgement, result } = attempts.at(-1) ?? {};
  const isProtected =
    protect.length === 0 || judgement?.outcomes.some(({ name, passed }) => name === PROTECT && passed);
  if (!isProtected || list.some(({ kind }) => kind === 'critic')) return false;
  return hasLaterAgent || (failureIn(judgement)?.kind === 'command' && !result?.question);
}
