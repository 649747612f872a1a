import type { StepEnding } from './events.ts';
import type { StepNode } from './node.ts';
import { DIRECTOR, type RunState } from './state.ts';
import { isActive, isSettled } from './status.ts';

/**
 * Marks an unstarted step as ready or due once its dependencies have settled. Dependencies are checked in order, each
 * only once. The first one that blocks the step decides whether it is skipped or aborted.
 */
export function checkReadiness(state: RunState, node: StepNode): void {
  if (node.status !== 'not_started' || node.pass.stage || !isEligible(state, node)) return;
  for (const dependency of uncheckedDependencies(node)) {
    if (!isSettled(dependency.status)) return;
    const ending = blockedBy(dependency, node);
    if (ending) {
      conclude(state, node, ending);
      return;
    }
    node.cleared += 1;
  }
  if (node.isLeftOut && !node.chosen) conclude(state, node, { status: 'skipped' });
  else (node.graph === state.steps && node.id !== DIRECTOR ? state.ready : state.due).add(node);
}

/** How many more top-level steps `max_active_steps` allows. */
export function freeSlots({ workflow, steps }: RunState): number {
  if (workflow.maxActiveSteps === 0) return Number.POSITIVE_INFINITY;
  const director = workflow.type === 'agent' ? steps.nodes.get(DIRECTOR) : undefined;
  return workflow.maxActiveSteps - steps.tally.active + Number(director !== undefined && isActive(director.status));
}

function conclude(state: RunState, node: StepNode, ending: StepEnding): void {
  node.pass.stage = { is: 'concluded', ending };
  state.due.add(node);
}

function isEligible(state: RunState, node: StepNode): boolean {
  if (node.graph !== state.steps) return true;
  if (state.workflow.type === 'agent') return node.id === DIRECTOR || node.chosen !== undefined;
  return state.selection?.has(node) ?? true;
}

function* uncheckedDependencies(node: StepNode): Generator<StepNode> {
  if (node.ignores === 'dependencies') return;
  for (let next = node.dependencies[node.cleared]; next; next = node.dependencies[node.cleared]) yield next;
}

function blockedBy(dependency: StepNode, dependent: StepNode): StepEnding | undefined {
  switch (dependency.status) {
    case 'failed':
      return dependency.pass.tolerated ? undefined : { status: 'aborted', error: 'upstream failed' };
    case 'skipped':
      return dependency.step.continueOn.skipped || dependency.isLeftOut || dependent.ignores
        ? undefined
        : { status: 'skipped', error: 'upstream skipped' };
    case 'aborted':
    case 'rejected':
      return { status: 'aborted', error: `upstream ${dependency.status}` };
    default:
      return undefined;
  }
}
