import { matchesExpected, resolveExpected } from '../../values/expected.ts';
import { Failure } from '../../values/failure.ts';
import { resolveText } from '../../values/resolve.ts';
import type { Condition } from '../../workflow/step.ts';
import { evaluateText } from './evaluate.ts';
import { excerpt } from './excerpt.ts';
import { checkLaunch } from './launch-builder.ts';
import type { ProbePlace } from './place.ts';

export type { ProbePlace };

export interface Verdict {
  readonly outcome: 'met' | 'unmet' | 'error';
  readonly message?: string;
}

interface Finding {
  readonly holds: boolean;
  readonly detail: string;
}

/** A stop or a timeout during a check, after which nothing more may start. */
class CutShort extends Failure {}

/** Checks every condition, in order. The first error outranks the first condition that is not met. */
export async function checkConditions(conditions: readonly Condition[], place: ProbePlace): Promise<Verdict> {
  let unmet: Verdict | undefined;
  let failed: Verdict | undefined;
  for (const condition of conditions) {
    try {
      const { holds, detail } = await examine(condition, place);
      if (holds !== condition.negate) continue;
      unmet ??= { outcome: 'unmet', message: `condition was not met: ${nameOf(condition)} (${detail})` };
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      failed ??= { outcome: 'error', message: `failed to evaluate condition ${nameOf(condition)}: ${error.message}` };
      if (error instanceof CutShort) break;
    }
  }
  return failed ?? unmet ?? { outcome: 'met' };
}

async function examine(condition: Condition, place: ProbePlace): Promise<Finding> {
  switch (condition.kind) {
    case 'command':
      return runCheck(condition.text, place);
    case 'value':
      return match(await resolveText(condition.text, place.scope), [condition.expected], place);
    case 'eval':
      return match(await evaluateText(condition.text, place), [condition.expected], place);
    case 'route': {
      const value = place.routerValue(condition.router);
      if (value === undefined) return { holds: false, detail: 'the router chose no route' };
      return match(value, condition.patterns, place);
    }
  }
}

async function runCheck(text: string, place: ProbePlace): Promise<Finding> {
  const result = await place.probe(await checkLaunch(text, place.step, place), {});
  if (result.ending === 'exited') return { holds: result.error === undefined, detail: result.error ?? 'exit status 0' };
  // What did not start is the shell, or its directory. A command that the shell cannot find exits with 127.
  throw new (result.ending === 'not-started' ? Failure : CutShort)(result.error ?? result.ending);
}

async function match(value: string, patterns: readonly string[], place: ProbePlace): Promise<Finding> {
  let holds = false;
  for (const pattern of patterns) holds ||= matchesExpected(value, await resolveExpected(pattern, place.scope));
  const expected = patterns.map((pattern) => `"${pattern}"`).join(' or ');
  return { holds, detail: `expected ${expected}, got "${excerpt(place.mask(value))}"` };
}

function nameOf(condition: Condition): string {
  if (condition.kind === 'route') return `route from "${condition.router}"`;
  return `"${condition.text.trim()}"${condition.negate ? ', negated' : ''}`;
}
