import { useOutletContext } from 'react-router';

/** What the Run page hands to its tabs. */
export interface RunContext {
  /** The path of the run's page and of its API routes. For a child run it goes through the root run. */
  readonly path: string;
  readonly rootPath: string;
}

export function useRun(): RunContext {
  return useOutletContext();
}
