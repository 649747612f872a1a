import { type DoOptions, LANDINGS } from '../../workflow/do/do-workflow.ts';
import type { Flags } from '../parse/flags.ts';

export function optionsOf(flags: Flags): DoOptions {
  return {
    agent: flags.text('agent'),
    bestOf: flags
      .text('best-of')
      ?.split(',')
      .flatMap((name) => name.trim() || []),
    setup: flags.verbatim('setup')?.trim(),
    checks: flags.has('check') ? flags.all('check').flatMap((check) => check.trim() || []) : undefined,
    critic: flags.text('critic'),
    land: flags.choice('land', LANDINGS),
    sandbox: flags.has('no-sandbox') ? false : undefined,
  };
}
