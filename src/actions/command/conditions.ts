import { matchesExpected, resolveExpected } from '../../values/expected.ts';
import { Failure } from '../../values/failure.ts';
import { AS_COMPARED, resolveText } from '../../values/resolve.ts';
import { UnresolvedReference } from '../../values/unresolved.ts';
import type { Condition } from '../../workflow/step.ts';
import type { ConditionContext } from './context.ts';
import { evaluateText } from './evaluate.ts';
import { checkLaunch } from './launch-builder.ts';
import { excerpt } from './messages.ts';

export type { ConditionContext };

interface ConditionsResult {
  readonly outcome: 'met' | 'unmet' | 'error';
  readonly message?: string;
  /** The error is a reference with no value. */
  readonly unresolved?: true;
}

interface Evaluation {
  readonly holds: boolean;
  readonly detail: string;
}

/** A stop or a timeout during a check, after which no more conditions may run. */
class CheckInterrupted extends Failure {}

/** Checks every condition, in order. Returns the first error, or else the first unmet condition. */
export async function checkConditions(
  conditions: readonly Condition[],
  context: ConditionContext,
): Promise<ConditionsResult> {
  let unmet: ConditionsResult | undefined;
  let failed: ConditionsResult | undefined;
  for (const condition of conditions) {
    try {
      const { holds, detail } = await evaluateCondition(condition, context);
      if (holds !== condition.negate) continue;
      unmet ??= { outcome: 'unmet', message: `condition was not met: ${nameOf(condition)} (${detail})` };
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      const message = `failed to evaluate condition ${nameOf(condition)}: ${error.message}`;
      failed ??= { outcome: 'error', message, ...(error instanceof UnresolvedReference && { unresolved: true }) };
      if (error instanceof CheckInterrupted) break;
    }
  }
  return failed ?? unmet ?? { outcome: 'met' };
}

async function evaluateCondition(condition: Condition, context: ConditionContext): Promise<Evaluation> {
  const isMet = context.scriptedVerdict?.(condition);
  if (isMet !== undefined) return { holds: isMet !== condition.negate, detail: 'as the test says' };
  switch (condition.kind) {
    case 'command':
      return runCheck(condition.text, context);
    case 'value':
      return match(await resolveText(condition.text, context.scope, AS_COMPARED), [condition.expected], context);
    case 'eval':
      return match(await evaluateText(condition.text, context), [condition.expected], context);
    case 'route': {
      const value = context.routerValue(condition.router);
      if (value === undefined) return { holds: false, detail: 'the router chose no route' };
      return match(value, condition.patterns, context);
    }
  }
}

async function runCheck(text: string, context: ConditionContext): Promise<Evaluation> {
  const result = await context.probe(await checkLaunch(text, context.step, context), {});
  if (result.ending === 'exited') return { holds: result.error === undefined, detail: result.error ?? 'exit status 0' };
  // `not-started` means that the shell itself could not start. A command that it cannot find exits with 127.
  throw new (result.ending === 'not-started' ? Failure : CheckInterrupted)(result.error ?? result.ending);
}

async function match(value: string, patterns: readonly string[], context: ConditionContext): Promise<Evaluation> {
  let holds = false;
  for (const pattern of patterns) holds ||= matchesExpected(value, await resolveExpected(pattern, context.scope));
  const expected = patterns.map((pattern) => `"${pattern}"`).join(' or ');
  return { holds, detail: `expected ${expected}, got "${excerpt(context.mask(value))}"` };
}

function nameOf(condition: Condition): string {
  if (condition.kind === 'route') return `route from "${condition.router}"`;
  return `"${condition.text.trim()}"${condition.negate ? ', negated' : ''}`;
}
