import type { StepEnding } from './events.ts';
import type { StepNode } from './node.ts';
import { DIRECTOR, type RunState } from './state.ts';
import { isSettled } from './status.ts';

/**
 * Puts a step that has not started where `next` will find it, once its dependencies have had their say. They are
 * heard in order and the first to object decides, so each edge is looked at once.
 */
export function consider(state: RunState, node: StepNode): void {
  if (node.status !== 'not_started' || node.pass.stage || !isEligible(state, node)) return;
  for (const dependency of unheard(node)) {
    if (!isSettled(dependency.status)) return;
    const ending = objection(dependency, node);
    if (ending) {
      conclude(state, node, ending);
      return;
    }
    node.cleared += 1;
  }
  if (node.isLeftOut && !node.chosen) conclude(state, node, { status: 'skipped' });
  else (node.graph === state.steps && node.id !== DIRECTOR ? state.ready : state.due).add(node);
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

function* unheard(node: StepNode): Generator<StepNode> {
  if (node.ignores === 'dependencies') return;
  for (let next = node.dependencies[node.cleared]; next; next = node.dependencies[node.cleared]) yield next;
}

function objection(dependency: StepNode, dependent: StepNode): StepEnding | undefined {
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
