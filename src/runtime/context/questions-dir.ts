import { join } from 'node:path';
import type { RunState } from '../../run/state.ts';

/** Holds a directory for each of the run's agents, in which it may leave a question for a person. */
export function allQuestionsDir({ origin }: RunState): string {
  return join(origin.places.dataDir, 'questions');
}
