import type { Engine } from '../engine/engine.ts';
import { logError } from './errors.ts';

/** The answer does not wait for a run that the request set going, so a fault of it can only be logged. */
export function inBackground(engine: Engine, work: { readonly rested?: Promise<void> }): void {
  work.rested?.catch((error) => logError(engine, error, 'a run was interrupted'));
}
