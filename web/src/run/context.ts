import { useOutletContext } from 'react-router';
import type { RunDetails } from '../../../src/api/schemas/runs.ts';

/** What the Run page hands to its tabs. */
export interface RunContext {
  /** The path of the run's page and of its API routes. For a child run it goes through the root run. */
  readonly path: string;
  readonly rootPath: string;
  /** Live. */
  readonly run: RunDetails;
}

export function useRun(): RunContext {
  return useOutletContext();
}
