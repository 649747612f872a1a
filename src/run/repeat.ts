import type { RepeatPolicy } from '../workflow/step.ts';
import type { AttemptResult } from './events.ts';
import type { StepNode } from './node.ts';
import { paceOf, pauseMs } from './pacing.ts';

export type RepeatMove =
  | { readonly is: 'check' | 'abort' }
  | { readonly is: 'end'; readonly limitReached?: boolean }
  | { readonly is: 'repeat'; readonly pauseMs: number }
  | { readonly is: 'fail'; readonly error: string; readonly limitReached?: boolean };

export const LIMIT_REACHED = 'limit reached, check not passed';

export function isFailure({ outcome }: AttemptResult): boolean {
  return outcome === 'failed' || outcome === 'timed-out';
}

/** Whether a step goes round again after an execution whose retries are over. */
export function afterExecution(node: StepNode, result: AttemptResult): RepeatMove {
  const policy = node.step.repeat;
  if (!policy) return { is: 'end' };
  const { stage, repeatIndex } = node.pass;
  const pace = paceOf(node, 'repeat', policy);
  const executions = repeatIndex + 1;
  const isLast = Boolean(pace.limit) && executions >= (pace.limit ?? 0);

  // The last execution is checked too, so that what the check leaves behind describes the work that a person reviews.
  if (policy.condition && stage?.is !== 'checked') return { is: 'check' };
  const check = stage?.is === 'checked' ? stage : undefined;
  if (check?.verdict === 'aborted') return { is: 'abort' };
  if (check?.verdict === 'error') {
    if (isLast && policy.onLimit === 'succeed') return { is: 'end', limitReached: true };
    return { is: 'fail', error: `failed to evaluate the repeat condition: ${check.error}` };
  }

  const holds = check ? check.verdict === 'met' : holdsWithoutCondition(policy, result);
  if (holds !== (policy.mode === 'while')) return { is: 'end' };
  if (!isLast) return { is: 'repeat', pauseMs: pauseMs(pace, policy.backoff, executions) };
  if (policy.onLimit === 'fail') {
    return {
      is: 'fail',
      error: `repeat limit of ${pace.limit} reached and the condition is not met`,
      limitReached: true,
    };
  }
  // `while` with no test of its own is the way to write "this many times".
  return { is: 'end', limitReached: policy.mode === 'until' || policy.condition !== undefined };
}

function holdsWithoutCondition({ exitCodes }: RepeatPolicy, result: AttemptResult): boolean {
  return exitCodes.length > 0 ? exitCodes.includes(result.exitCode) : !isFailure(result);
}
