import { hasReference, resolveConsts } from '../../values/references.ts';
import { everyStep, type LoadedDocument } from '../root/load-document.ts';
import type { Workflow } from '../workflow.ts';

/** Finds a workflow outside the file by the name that a step calls. */
export type FindWorkflow = (name: string) => Workflow | undefined;

/** Why `dag.run` may not call this workflow, if it may not. */
export function whyNotAChild({ steps, type }: Workflow, name: string): string | undefined {
  const hasTask = steps.some((step) => step.body.kind === 'task' && !(type === 'agent' && step.name === 'ask_user'));
  return hasTask
    ? `human task steps are not allowed in sub-DAGs, and "${name}" has one; move the task to the root workflow, or start it with dag.enqueue`
    : undefined;
}

/** Only `validate` does this: a run may never reach the step, and the other file may change before it does. */
export function checkChildTasks(documents: readonly LoadedDocument[], find?: FindWorkflow): void {
  const own = new Map(documents.slice(1).map(({ workflow }) => [workflow.name, workflow]));
  for (const document of documents) {
    for (const { step, field } of everyStep(document)) {
      if (step.body.kind !== 'child' || step.body.mode !== 'run') continue;
      const name = resolveConsts(step.body.workflow, document.workflow.consts);
      const child = hasReference(name) ? undefined : (own.get(name) ?? find?.(name));
      const problem = child && whyNotAChild(child, name);
      if (problem) field.error(problem);
    }
  }
}
