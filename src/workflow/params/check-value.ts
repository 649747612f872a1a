import type { Json } from '../../values/json.ts';
import { textOf } from '../../values/json-text.ts';
import { brokenLimit, type LengthKeys, listChoices } from '../forms/constraints.ts';
import { cannotCoerce, coerce } from '../forms/scalars.ts';
import type { Site } from '../site.ts';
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
  const problem = brokenLimit(value, param, PARAM_LENGTH_KEYS);
  return problem ? { problem } : { text: canonical };
}

/** The param with its default, which must pass its own rules. Null is no default. */
export function withDefault(param: Param, written: Json | undefined, site: Site): Param {
  if (written === undefined || written === null) return param;
  const checked = mayHaveBeenRounded(written)
    ? { problem: 'is invalid: the number cannot be kept exactly; put it in quotes' }
    : checkValue(textOf(written), param);
  if ('text' in checked) return { ...param, default: checked.text };
  site.error(`parameter "${param.name}" default ${checked.problem}`);
  return param;
}

function mayHaveBeenRounded(value: Json): boolean {
  return typeof value === 'number' && !(Math.abs(value) <= Number.MAX_SAFE_INTEGER);
}
