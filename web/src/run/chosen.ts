import { useSearchParams } from 'react-router';
import type { Attempt, Node } from '../../../src/api/schemas/nodes.ts';
import { segments } from '../api/client.ts';
import { useLive } from '../api/queries.ts';
import { useRun } from './context.ts';
import { allNodes } from './nodes.ts';

/**
 * The step that the page's address names, or else the fallback. A step of a loop that has since started afresh is not
 * among the run's, and is undefined while it loads.
 */
export function useChosenStep(fallback: Node | undefined): Node | undefined {
  const { run, path } = useRun();
  const id = useSearchParams()[0].get('step');
  const present = allNodes(run).find(({ nodeId }) => nodeId === id);
  const past = useLive<Node>(id && !present ? path + segments`/steps/${id}` : undefined);
  return present ?? past.data ?? (past.isLoading ? undefined : fallback);
}

/** The attempt that the page's address names, or else the latest. */
export function useChosenAttempt({ attempts }: Node): Attempt | undefined {
  const number = useSearchParams()[0].get('attempt');
  return attempts.find((attempt) => String(attempt.number) === number) ?? attempts.at(-1);
}
