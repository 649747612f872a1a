import type { Engine } from '../../engine/engine.ts';
import { fleet, type Member, sharedLimit, takesRuns } from '../../engine/placement/fleet.ts';
import { servesRoute } from '../../run/placement.ts';
import { type Line, NO_QUEUE } from '../../store/dispatches.ts';
import type { Broker } from './broker.ts';

const MOST_PER_PASS = 100;

/** The routes in a queue that some worker serves. A run on any other holds up nobody. */
export function servedRoutes(lines: readonly Line[], members: readonly Member[], queue: string): string[] {
  const routes = new Set(lines.filter((line) => line.queue === queue).map(({ route }) => route));
  return [...routes].filter((route) => members.some((member) => takesRuns(member) && servesRoute(member, route)));
}

/**
 * Makes jobs of the oldest dispatches, as many as their queues have room for, so that a backlog keeps its order in the
 * store and does not circle through the broker. Any number of processes may do so at once. Returns the routes it fed.
 */
export async function relay(engine: Engine, broker: Broker, lines: readonly Line[]): Promise<string[]> {
  const { dispatches } = engine.store;
  const queues = new Set(lines.filter(({ isRelayed }) => !isRelayed).map(({ queue }) => queue));
  const members = queues.size > 0 ? await fleet(engine) : [];
  const fed: string[] = [];
  for (const queue of queues) {
    const routes = servedRoutes(lines, members, queue);
    if (routes.length === 0) continue;
    const limit = queue === NO_QUEUE ? Number.POSITIVE_INFINITY : sharedLimit(engine, members, queue);
    // Read before the count, so that a rival's relaying in between can only make this one do less.
    const oldest = await dispatches.unrelayed(queue, routes, Math.min(limit, MOST_PER_PASS));
    const room = Number.isFinite(limit) ? limit - (await dispatches.occupied(queue, routes)) : limit;
    const admitted = oldest.slice(0, Math.max(room, 0));
    if (admitted.length === 0) continue;
    await broker.add(admitted);
    await dispatches.markRelayed(admitted);
    fed.push(...admitted.map(({ route }) => route));
  }
  return fed;
}
