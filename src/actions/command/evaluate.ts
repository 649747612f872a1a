import { Failure } from '../../values/failure.ts';
import { resolveText } from '../../values/resolve.ts';
import { splitSubstitutions } from '../../values/substitution.ts';
import { type CommandContext, type ConditionContext, withScope } from './context.ts';
import { checkLaunch } from './launch-builder.ts';
import { excerpt } from './messages.ts';

const LIMIT_SECONDS = 2;

/** Resolves an `eval`. Commands are found in the text as written, so no value can add one. */
export async function evaluateText(text: string, context: ConditionContext): Promise<string> {
  let result = '';
  for (const part of splitSubstitutions(text)) {
    result +=
      'command' in part
        ? await substitute(part.command, context)
        : await resolveText(part.text, context.scope, { host: context.hostVariables, unresolved: 'fail' });
  }
  return result;
}

async function substitute(command: string, context: ConditionContext): Promise<string> {
  const launch = await checkLaunch(command, context.step, withHostVariables(context));
  const result = await context.probe(launch, { captures: true, timeoutMs: LIMIT_SECONDS * 1000 });
  const failed = `failed to execute command "${excerpt(command)}"`;
  if (result.ending === 'timed-out') throw new Failure(`${failed}: timed out after ${LIMIT_SECONDS}s`);
  if (result.error !== undefined) throw new Failure(`${failed}: ${result.error}`);
  if (result.overflowed) throw new Failure(`${failed}: its output exceeded maximum size limit`);
  return (result.stdout ?? '').trim();
}

function withHostVariables(context: ConditionContext): CommandContext {
  const inherited = new Map([...context.hostVariables, ...context.scope.inherited]);
  return withScope(context, { ...context.scope, inherited }, (text) => context.mask(text));
}
