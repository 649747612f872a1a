import type { Step } from './step.ts';
import type { Workflow } from './workflow.ts';

/** The steps, the handlers, and the bodies of their loops. */
export function allSteps(workflow: Workflow): Step[] {
  return [...workflow.steps, ...Object.values(workflow.handlers)].flatMap(withBody);
}

function withBody(step: Step): Step[] {
  return step.body.kind === 'foreach' ? [step, ...step.body.steps.flatMap(withBody)] : [step];
}
