import { fitsShape } from '../shapes/check-shape.ts';
import { policyKeys } from '../shapes/policies.ts';
import type { Field } from '../source/field.ts';
import { measure } from '../source/measure.ts';
import { loadConditions } from './conditions.ts';
import { loadEnv } from './env.ts';
import type { Loading } from './loading.ts';
import { loadContinueOn, loadRepeat, loadRetry } from './policies.ts';

export const STACKED_KEYS = ['env', 'preconditions'];
const TASK_DEFAULTS = [...STACKED_KEYS, 'continue_on'];

/** One map over another. The upper one's keys win whole, but the lists under `stacked` follow the lower one's. */
export function overlay(lower: Field, upper: Field, stacked: readonly string[] = STACKED_KEYS): Field {
  const own = upper.entries().flatMap(([key, part]): [string, Field][] => {
    const below = lower.get(key);
    if (!below) return [[key, part]];
    if (part.value === null) return [];
    return [[key, stacked.includes(key) ? part.listOf([...below.items(), ...part.items()]) : part]];
  });
  return upper.mapOf([...lower.entries(), ...own]);
}

/** Checks `defaults` once, so that a fault in it shows even when no step takes that key. */
export function loadDefaults(field: Field | undefined): Loading['defaults'] {
  if (!field || !fitsShape(field, { keys: policyKeys }, 'defaults')) return undefined;
  const isSound = field.passes(() => {
    loadEnv(field.get('env'));
    loadConditions(field.get('preconditions'));
    loadContinueOn(field.get('continue_on'));
    loadRetry(field.get('retry_policy'));
    loadRepeat(field.get('repeat_policy'));
  });
  return isSound ? { field, size: measure(field.object).size } : undefined;
}

export function withDefaults(step: Field, isTask: boolean, { defaults }: Loading): Field {
  if (!defaults) return step;
  step.report.spend('defaults expansion', defaults.size, step);
  const taken = defaults.field.entries().filter(([key]) => !isTask || TASK_DEFAULTS.includes(key));
  return overlay(defaults.field.mapOf(taken), step);
}
