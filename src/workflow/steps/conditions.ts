import { checkExpected } from '../../values/expected.ts';
import type { Field } from '../source/field.ts';
import type { Condition } from '../step.ts';

export function loadConditions(preconditions: Field | undefined): Condition[] {
  return (preconditions?.items() ?? []).flatMap((item) => loadCondition(item) ?? []);
}

export function checkPattern(pattern: string, field: Field): void {
  const fault = checkExpected(pattern);
  if (fault) field.error(fault);
}

function loadCondition(item: Field): Condition | undefined {
  if (typeof item.value === 'string') {
    if (item.value.trim() === '') item.error('precondition value must be a string, and not blank');
    return { kind: 'command', text: item.value, negate: false };
  }
  const condition = item.string('condition');
  const evaluated = item.string('eval');
  const expected = item.string('expected');
  const negate = item.flag('negate');
  const text = condition ?? evaluated;
  if (text === undefined) item.error('condition or eval is required');
  else if (condition && evaluated) item.error('only one of condition or eval is allowed');
  else if (expected !== undefined) {
    checkPattern(expected, item.at('expected'));
    return { kind: evaluated ? 'eval' : 'value', text, expected, negate };
  } else if (evaluated) item.error('expected is required when eval is set');
  else return { kind: 'command', text, negate };
  return undefined;
}
