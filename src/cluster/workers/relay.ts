import { servesRoute } from '../../run/placement.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import { type DispatchGroup, NO_QUEUE } from '../../store/dispatches.ts';
import { fleet, type Member, sharedLimit, takesRuns } from '../placement/fleet.ts';
import type { Broker } from './broker.ts';

const MOST_PER_PASS = 100;

/** The routes in a queue that some worker serves. Runs on other routes must not block the queue. */
export function servedRoutes(groups: readonly DispatchGroup[], members: readonly Member[], queue: string): string[] {
  const routes = new Set(groups.filter((group) => group.queue === queue).map(({ route }) => route));
  return [...routes].filter((route) => members.some((member) => takesRuns(member) && servesRoute(member, route)));
}

/**
 * Makes jobs of the oldest dispatches, as many as their queues have room for, so that a backlog keeps its order in the
 * store and does not circle through the broker. Any number of processes may do so at once. Returns the routes it fed.
 */
export async function relay(engine: Engine, broker: Broker, groups: readonly DispatchGroup[]): Promise<string[]> {
  const { dispatches } = engine.store;
  const queues = new Set(groups.filter(({ isRelayed }) => !isRelayed).map(({ queue }) => queue));
  const members = queues.size > 0 ? await fleet(engine) : [];
  const fed: string[] = [];
  for (const queue of queues) {
    const routes = servedRoutes(groups, members, queue);
    if (routes.length === 0) continue;
    const limit = queue === NO_QUEUE ? Number.POSITIVE_INFINITY : sharedLimit(engine, members, queue);
    // Read before the count, so that another process relaying in between can only make this one relay fewer.
    const oldest = await dispatches.unrelayed(queue, routes, Math.min(limit, MOST_PER_PASS), engine.clock.now());
    const room = Number.isFinite(limit) ? limit - (await dispatches.occupied(queue, routes)) : limit;
    const admitted = oldest.slice(0, Math.max(room, 0));
    if (admitted.length === 0) continue;
    await broker.add(admitted);
    await dispatches.markRelayed(admitted);
    fed.push(...admitted.map(({ route }) => route));
  }
  return fed;
}
