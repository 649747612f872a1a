import { type Json, textOf } from '../../values/json.ts';
import { constraintProblem, type LengthKeys, listChoices } from '../forms/constraints.ts';
import { cannotCoerce, coerce } from '../forms/scalars.ts';
import type { SourceLocation } from '../problem.ts';
import type { Param } from './param-set.ts';

export const PARAM_LENGTH_KEYS: LengthKeys = ['min_length', 'max_length'];

/** The canonical text of a value, or what is wrong with it, worded to follow the param's name. */
export function checkValue(text: string, param: Param): { text: string } | { problem: string } {
  const value = coerce(text, param.type);
  if (value === undefined) return { problem: `is invalid: ${cannotCoerce(text, param.type)}` };
  const canonical = typeof value === 'bigint' ? String(value) : textOf(value);
  if (param.enum && !param.enum.some((choice) => textOf(choice) === canonical)) {
    return { problem: `must be one of enum values: ${listChoices(param.enum)}` };
  }
  const problem = constraintProblem(value, param, PARAM_LENGTH_KEYS);
  return problem ? { problem } : { text: canonical };
}

/** Adds a default to the param, after checking it against the param's own rules. Null means no default. */
export function withDefault(param: Param, written: Json | undefined, location: SourceLocation): Param {
  if (written === undefined || written === null) return param;
  const checked = mayHaveBeenRounded(written)
    ? { problem: 'is invalid: the number cannot be kept exactly; put it in quotes' }
    : checkValue(textOf(written), param);
  if ('text' in checked) return { ...param, default: checked.text };
  location.error(`parameter "${param.name}" default ${checked.problem}`);
  return param;
}

function mayHaveBeenRounded(value: Json): boolean {
  return typeof value === 'number' && !(Math.abs(value) <= Number.MAX_SAFE_INTEGER);
}
