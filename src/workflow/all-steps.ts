import { hasReference, resolveConsts } from '../values/references.ts';
import type { ActionCatalog } from './action-spec.ts';
import type { Step } from './step.ts';
import type { Workflow } from './workflow.ts';

/** The steps, the handlers, and the bodies of their loops. */
export function allSteps(workflow: Workflow): Step[] {
  return [...workflow.steps, ...Object.values(workflow.handlers)].flatMap(withBody);
}

function withBody(step: Step): Step[] {
  return step.body.kind === 'foreach' ? [step, ...step.body.steps.flatMap(withBody)] : [step];
}

/** The children that a workflow may run, as far as their names are known at load. */
export function calledNames(workflow: Workflow, catalog: ActionCatalog): string[] {
  return writtenCalls(workflow, catalog).filter((name) => !hasReference(name));
}

/** Whether it calls a workflow whose name is known only at run time. */
export function choosesChild(workflow: Workflow, catalog: ActionCatalog): boolean {
  return writtenCalls(workflow, catalog).some((name) => hasReference(name));
}

function writtenCalls(workflow: Workflow, catalog: ActionCatalog): string[] {
  return allSteps(workflow)
    .flatMap(({ body }) => {
      if (body.kind === 'child') return [body.workflow];
      return body.kind === 'action' ? (catalog.get(body.action)?.calledWorkflows?.(body.inputs) ?? []) : [];
    })
    .map((name) => resolveConsts(name, workflow.consts));
}
