import { variablesIn } from '../environment/pinned.ts';
import type { StepAttempt } from './body.ts';

/** The shell sets these itself. */
const SHELL_VARIABLES = new Set(['_', 'IFS', 'OLDPWD', 'SHLVL', 'PS1', 'PS2', 'PS4', 'HOSTNAME', 'UID', 'RANDOM']);

/** A variable that is exported in the caller's shell and empty in the step is baffling, so the log explains it. */
export function noteWithheld({ work, step, place }: StepAttempt, texts: readonly string[]): void {
  const { variables, inherited } = place.scope;
  for (const name of texts.flatMap(variablesIn)) {
    const isWithheld = work.run.environment.host.has(name) && !variables.has(name) && !inherited.has(name);
    if (!isWithheld || SHELL_VARIABLES.has(name)) continue;
    work.run.log.notice(
      `step "${step.name}" reads $${name}, which is set on this host but withheld from steps; to pass it, add ` +
        `env: {${name}: "\${${name}}"} at the workflow's root, or list it under env_passthrough in config.yaml`,
    );
  }
}
