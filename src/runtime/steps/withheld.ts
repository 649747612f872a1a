import { withheldHint } from '../../values/unresolved.ts';
import type { StepAttempt } from '../context/step-attempt.ts';
import { variablesIn } from '../environment/pinned.ts';

/** The shell sets these itself. */
const SHELL_VARIABLES = new Set(['_', 'IFS', 'OLDPWD', 'SHLVL', 'PS1', 'PS2', 'PS4', 'HOSTNAME', 'UID', 'RANDOM']);

/** A variable that is exported in the caller's shell and empty in the step is baffling, so the log explains it. */
export function noteWithheld({ work, step, context }: StepAttempt, texts: readonly string[]): void {
  const { variables, inherited } = context.scope;
  for (const name of texts.flatMap(variablesIn)) {
    const isWithheld = work.run.environment.host.has(name) && !variables.has(name) && !inherited.has(name);
    if (!isWithheld || SHELL_VARIABLES.has(name)) continue;
    work.run.log.notice(`step "${step.name}" reads $${name}, which is ${withheldHint(name)}`);
  }
}
