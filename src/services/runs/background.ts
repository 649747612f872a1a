import type { Engine } from '../../runtime/context/engine.ts';
import { Failure, messageOf } from '../../values/failure.ts';

/** Logs the failure of a run that a request started, since the response does not wait for the run. */
export function inBackground(engine: Engine, work: { readonly rested?: Promise<void> }): void {
  work.rested?.catch((error) => logError(engine, error, 'a run was interrupted'));
}

export function logError({ observer, clock }: Engine, error: unknown, subject: string): void {
  const text = error instanceof Error && !(error instanceof Failure) ? error.stack : messageOf(error);
  observer.log?.({ at: clock.now(), level: 'error', message: `${subject}: ${text}` });
}
