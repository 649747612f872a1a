import type { RepeatPolicy } from '../workflow/step.ts';
import type { AttemptResult, Verdict } from './events.ts';
import type { StepNode } from './node.ts';
import type { FailedCheck } from './push-back.ts';
import { pauseMs, resolvedPolicyOf } from './resolved-policy.ts';

type RepeatMove =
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
  const resolved = resolvedPolicyOf(node, 'repeat', policy);
  const executions = repeatIndex + 1;
  const isLast = Boolean(resolved.limit) && executions >= (resolved.limit ?? 0);

  // The last execution is checked too, so that what the check leaves behind describes the work that a person reviews.
  if (policy.condition && stage?.is !== 'checked') return { is: 'check' };
  const check = stage?.is === 'checked' ? stage : undefined;
  if (check?.verdict === 'aborted') return { is: 'abort' };
  if (check?.verdict === 'error') {
    if (isLast && policy.onLimit === 'succeed') return { is: 'end', limitReached: true };
    return { is: 'fail', error: `failed to evaluate the repeat condition: ${check.error}` };
  }

  if (result.endsRepeat || !asksForMore(policy, result, check?.verdict)) return { is: 'end' };
  if (!isLast) return { is: 'repeat', pauseMs: pauseMs(resolved, policy.backoff, executions) };
  if (policy.onLimit === 'fail') {
    return {
      is: 'fail',
      error: `repeat limit of ${resolved.limit} reached and the condition is not met`,
      limitReached: true,
    };
  }
  // `while` with no test of its own is the way to write "this many times".
  return { is: 'end', limitReached: policy.mode === 'until' || policy.condition !== undefined };
}

/** Whether the policy's test calls for another execution. `verdict` is that of its condition, if it has one. */
export function asksForMore(policy: RepeatPolicy, result: AttemptResult, verdict?: Verdict): boolean {
  const holds = verdict ? verdict === 'met' : holdsWithoutCondition(policy, result);
  return holds === (policy.mode === 'while');
}

/** The step's latest check, if the work failed it and no person has sent the work back since. */
export function failedCheckOf(node: StepNode): FailedCheck | undefined {
  const { check, iteration } = node.attempts.findLast((attempt) => attempt.check) ?? {};
  if (!check || !node.step.repeat || check.passed || iteration !== node.iteration) return undefined;
  // A silent `while` condition, such as `test -s queue`, says only that there is more to do.
  if (!check.output && node.step.repeat?.mode === 'while') return undefined;
  return { command: check.command, output: [check.output?.trimEnd(), check.error].filter(Boolean).join('\n') };
}

function holdsWithoutCondition({ exitCodes }: RepeatPolicy, result: AttemptResult): boolean {
  return exitCodes.length > 0 ? exitCodes.includes(result.exitCode) : !isFailure(result);
}
