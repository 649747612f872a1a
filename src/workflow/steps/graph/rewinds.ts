import type { Field } from '../../source/field.ts';
import { hintFor } from '../../source/suggest.ts';
import type { Step } from '../../step.ts';
import type { LoadedStep } from '../load-context.ts';
import { type AncestryQuery, type Parents, whichAreUpstream } from './order.ts';
import { indexOf, type StepIndex } from './step-index.ts';

interface Rewind extends AncestryQuery {
  readonly field: Field;
  readonly fault: string;
}

const TASK = 'with.push_back.rewind_to';
const GATE = 'approval.rewind_to';

/** Checks that each `rewind_to` names an upstream step. */
export function checkRewinds(
  steps: readonly LoadedStep[],
  stepIndex: StepIndex,
  graph: { parents: Parents; order: readonly number[] },
): void {
  const rewinds = steps.flatMap(({ step: { body, approval }, field: written }, step): Rewind[] => {
    const target = body.kind === 'task' ? body.pushBack?.rewindTo : approval?.rewindTo;
    if (target === undefined) return [];
    const key = approval ? GATE : TASK;
    const field = written.at(...key.split('.'));
    const ancestor = indexOf(stepIndex, target);
    if (ancestor === undefined) {
      field.error(`${key} references non-existent step ${target}${hintFor(target, stepIndex.names)}`);
    } else if (ancestor !== step) {
      const allowed = approval ? 'the step itself or an upstream dependency' : 'an upstream dependency';
      return [{ ancestor, step, field, fault: `${key} must reference ${allowed}, and ${target} is not one` }];
    } else if (!approval) field.error(`${TASK} must reference an upstream dependency, not the task itself`);
    return [];
  });
  // A step that did not load may be the missing link.
  if (steps.some(({ call }) => !call)) return;
  const upstream = whichAreUpstream(rewinds, graph.parents, graph.order);
  for (const rewind of rewinds) if (!upstream.has(rewind)) rewind.field.error(rewind.fault);
}

/** The step, with its rewind target given by runtime name. */
export function withNamedRewind(step: Step, stepIndex: StepIndex): Step {
  const { body, approval } = step;
  const nameOf = (target: string): string => stepIndex.names[indexOf(stepIndex, target) ?? -1] ?? target;
  if (approval) return { ...step, approval: { ...approval, rewindTo: nameOf(approval.rewindTo) } };
  if (body.kind !== 'task' || !body.pushBack) return step;
  return { ...step, body: { ...body, pushBack: { ...body.pushBack, rewindTo: nameOf(body.pushBack.rewindTo) } } };
}
