import type { Scope } from '../../values/scope.ts';
import type { StepAttempt } from '../context/step-attempt.ts';
import { withShims } from './execution-context.ts';
import { offerQuestionFile } from './question.ts';

/**
 * The step's variables as its coding agent gets them. A project's `.env` is for the project's programs: its model key
 * would take the place of the user's login. So what only such a file has set is taken back out.
 */
export function agentScope({ work, step, context: { scope } }: StepAttempt): Scope {
  const { run } = work;
  const { handedDown, forAgents } = run.environment;
  const asInStep = withShims(new Map(handedDown), scope, run);
  const variables = new Map(scope.variables);
  const withheld: string[] = [];
  for (const [name, value] of handedDown) {
    const instead = forAgents.handedDown.get(name);
    const isSetByStep = step.env.some((entry) => entry.name === name) || variables.get(name) !== asInStep.get(name);
    if (instead === value || isSetByStep) continue;
    withheld.push(name);
    if (instead === undefined) variables.delete(name);
    else variables.set(name, instead);
  }
  if (withheld.length > 0) {
    run.log.notice(
      `withheld from coding agents: the values of ${withheld.join(', ')} in a .env that the workflow does not name; ` +
        `to pass one, add env: {${withheld[0]}: "\${${withheld[0]}}"} to the step; to pass all, write dotenv: .env`,
    );
  }
  if (step.checks) variables.set('REPRISE_QUESTION_FILE', offerQuestionFile(work));
  const inherited = new Map([...forAgents.inherited, ...scope.inherited]);
  return { ...scope, inherited, variables: withShims(variables, scope, run) };
}
