import { withEnclosing } from '../../../run/node.ts';
import type { Json } from '../../../values/json.ts';
import { sealJson } from '../../../values/secrets.ts';
import { derivedId } from '../../ids.ts';
import type { StepAttempt } from '../body.ts';
import type { ChildCall } from './run-child.ts';

/** The same for a retry of the step, so that a child carries on; another after a repeat or a push-back. */
export function childId(
  { work }: StepAttempt,
  { workflow, params, variables, call, selector, item }: ChildCall,
): string {
  const passes = withEnclosing(work.node).map((each) => [each.generation, each.pass.repeatIndex]);
  const { key, secrets } = work.run.journal;
  // A secret counts by its name, so that a retry with a renewed one is still the same child's.
  const { value, marks } = sealJson([params.values, variables] as Json, secrets);
  const parts = [key, work.node.id, workflow, ...(value as Json[]), call, passes, ...marks];
  return derivedId(...parts, ...(selector && item !== undefined ? [selector] : []));
}

/** An attempt that goes on after a decision or a crash keeps its children, though a time in their params has changed. */
export function childUnderWay({ work }: StepAttempt, { position }: ChildCall): string | undefined {
  const { pass } = work.node;
  const link = position === undefined ? undefined : pass.childAt?.get(position);
  return pass.resumed || link?.operation === work.operation.number ? link?.id : undefined;
}
