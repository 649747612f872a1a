import { agentWaits } from '../../run/agent-waits.ts';
import type { Actor, RetryRequest } from '../../run/events.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import { Journal } from '../../runtime/journal/journal.ts';

/**
 * For a plain retry: ends the waits for usage limits and logins in a root run and the runs below it. Returns the
 * journals that have any, with that staged.
 */
export async function stageAgentRetries(
  engine: Engine,
  root: Journal,
  { step, budget, actor }: RetryRequest & { readonly actor?: Actor },
): Promise<Journal[]> {
  const mayWait = root.state.status === 'running' || agentWaits(root.state).length > 0;
  if (step !== undefined || budget || !mayWait) return [];
  const family = [root];
  for (const { key } of family) {
    const children = await engine.store.listRuns({ parentKey: key, statuses: ['running', 'queued', 'waiting'] });
    for (const row of children) family.push(await Journal.open(engine, row));
  }
  const waiting = family.filter(({ state }) => agentWaits(state).length > 0);
  for (const journal of waiting) journal.stage({ type: 'outage.retried', actor });
  return waiting;
}
