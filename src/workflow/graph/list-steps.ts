import { isObject } from '../../values/json.ts';
import type { Field } from '../source/field.ts';
import { draftStep } from '../steps/draft-step.ts';
import type { Draft, Loading } from '../steps/loading.ts';

/** The steps of `steps`, in any of its forms. */
export function listSteps(steps: Field, loading: Loading): Draft[] {
  if (isObject(steps.value)) {
    const named = steps.entries().sort(([a], [b]) => (a < b ? -1 : 1));
    return named.map(([name, step]) => draftStep(withName(step, name), 0, loading));
  }
  let stage = -1;
  return steps.items().flatMap((entry) => {
    if (loading.isVisible && !isObject(entry.value)) {
      entry.error('invalid step data: each item of foreach.steps must be an object');
      return [];
    }
    const members = Array.isArray(entry.value) ? entry.items() : [entry];
    if (members.length > 0) stage++;
    return members.map((member) => draftStep(member, stage, loading));
  });
}

function withName(step: Field, name: string): Field {
  if (!isObject(step.value)) return step.holding(null);
  return step.mapOf([...step.entries(), ['name', step.at('name').holding(name)]]);
}
