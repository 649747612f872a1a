import type { Field } from '../source/field.ts';
import type { Condition, ContinueOn, IntervalPolicy, Quantity, RepeatPolicy, RetryPolicy } from '../step.ts';
import { checkPattern } from './conditions.ts';

export function loadContinueOn(field: Field | undefined): ContinueOn {
  const output = field?.get('output')?.items() ?? [];
  for (const item of output) if (item.text.startsWith('re:')) checkPattern(item.text, item);
  return {
    failure: field !== undefined && (field.value === 'failed' || field.flag('failure') || field.flag('failed')),
    skipped: field !== undefined && (field.value === 'skipped' || field.flag('skipped')),
    exitCodes: exitCodesOf(field),
    output: output.map((item) => item.text),
    markSuccess: field?.flag('mark_success') ?? false,
  };
}

export function loadRetry(field: Field | undefined): RetryPolicy | undefined {
  return field && { ...loadPacing(field), limit: quantityOf(field, 'limit') ?? 0, exitCodes: exitCodesOf(field) };
}

export function loadRepeat(field: Field | undefined): RepeatPolicy | undefined {
  if (!field) return undefined;
  const pacing = loadPacing(field);
  const condition = loadLoopTest(field);
  const exitCodes = exitCodesOf(field);
  const mode = loopMode(field, condition, exitCodes);
  const limit = quantityOf(field, 'limit') || undefined;
  const onLimit = field.string('on_limit') === 'fail' ? 'fail' : 'succeed';
  if (onLimit === 'fail' && (mode !== 'until' || !condition || !limit)) {
    field.at('on_limit').error('on_limit: fail requires repeat: until, a condition and a limit');
  }
  return mode && { ...pacing, mode, condition, exitCodes, limit, onLimit };
}

/** 1 when the interval is fixed. */
export function loadBackoff(policy: Field): number {
  const { value = false } = policy.at('backoff');
  if (value === true) return 2;
  if (typeof value !== 'number' || value === 0) return 1;
  if (!(value > 1 && Number.isFinite(value))) policy.at('backoff').error('backoff must be greater than 1.0');
  return value;
}

function loadLoopTest(policy: Field): Condition | undefined {
  const text = policy.trimmed('condition') && policy.string('condition');
  const expected = policy.string('expected');
  if (expected && !text) policy.at('expected').error('expected needs a condition to be compared with');
  if (!text) return undefined;
  if (!expected) return { kind: 'command', text, negate: false };
  checkPattern(expected, policy.at('expected'));
  return { kind: 'value', text, expected, negate: false };
}

function loopMode(policy: Field, test: Condition | undefined, codes: number[]): RepeatPolicy['mode'] | undefined {
  const { value } = policy.at('repeat');
  if (value === 'until' || value === 'while') return value;
  if (value !== true && test?.kind === 'value') return 'until';
  return value === true || test || codes.length > 0 ? 'while' : undefined;
}

function loadPacing(policy: Field): IntervalPolicy {
  return {
    intervalSec: quantityOf(policy, 'interval_sec') ?? 0,
    backoff: loadBackoff(policy),
    maxIntervalSec: quantityOf(policy, 'max_interval_sec') || undefined,
  };
}

function quantityOf(policy: Field, key: string): Quantity | undefined {
  const text = policy.trimmed(key);
  if (text === undefined) return policy.number(key);
  return /^\d+$/.test(text) ? Number(text) : text;
}

function exitCodesOf(policy: Field | undefined): number[] {
  return (policy?.get('exit_code')?.items() ?? []).map((item) => Number(item.value));
}
