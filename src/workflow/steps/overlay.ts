import { fitsShape } from '../shapes/check-shape.ts';
import { defaultsKeys } from '../shapes/step.ts';
import type { Field } from '../source/field.ts';
import { measure } from '../source/measure.ts';
import { loadConditions } from './conditions.ts';
import { loadEnv } from './env.ts';
import type { LoadContext } from './load-context.ts';
import { loadContinueOn, loadRepeat, loadRetry } from './policies.ts';

export const STACKED_KEYS = ['env', 'preconditions'];
const TASK_DEFAULTS = [...STACKED_KEYS, 'continue_on'];

/** Merges two maps. `upper` wins key by key, except that lists under `stacked` are appended to those of `lower`. */
export function overlay(lower: Field, upper: Field, stacked: readonly string[] = STACKED_KEYS): Field {
  const own = upper.entries().flatMap(([key, part]): [string, Field][] => {
    const below = lower.get(key);
    if (!below) return [[key, part]];
    if (part.value === null) return [];
    return [[key, stacked.includes(key) ? part.listOf([...below.items(), ...part.items()]) : part]];
  });
  return upper.mapOf([...lower.entries(), ...own]);
}

/** Checks `defaults` once, so that an error in it shows even when no step uses that key. */
export function loadDefaults(field: Field | undefined): LoadContext['defaults'] {
  if (!field || !fitsShape(field, { keys: defaultsKeys }, 'defaults')) return undefined;
  const isValid = field.passes(() => {
    loadEnv(field.get('env'));
    loadConditions(field.get('preconditions'));
    loadContinueOn(field.get('continue_on'));
    loadRetry(field.get('retry_policy'));
    loadRepeat(field.get('repeat_policy'));
  });
  // `max_concurrent` is no field of a step: the loops read it from the root.
  const ofSteps = field.without('max_concurrent');
  return isValid ? { field: ofSteps, size: measure(ofSteps.object).size } : undefined;
}

export function withDefaults(step: Field, isTask: boolean, { defaults }: LoadContext): Field {
  if (!defaults) return step;
  step.report.spend('defaults expansion', defaults.size, step);
  const taken = defaults.field.entries().filter(([key]) => !isTask || TASK_DEFAULTS.includes(key));
  return overlay(defaults.field.mapOf(taken), step);
}
