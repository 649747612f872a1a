import { Failure, messageOf } from '../values/failure.ts';
import type { Engine } from './engine.ts';

/** The answer does not wait for a run that the request set going, so a fault of it can only be logged. */
export function inBackground(engine: Engine, work: { readonly rested?: Promise<void> }): void {
  work.rested?.catch((error) => logError(engine, error, 'a run was interrupted'));
}

export function logError({ observer }: Engine, error: unknown, subject: string): void {
  const text = error instanceof Error && !(error instanceof Failure) ? error.stack : messageOf(error);
  observer.log?.({ at: Date.now(), level: 'error', message: `${subject}: ${text}` });
}
