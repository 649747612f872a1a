import { once } from 'node:events';
import { every } from '../../process/clock.ts';
import { isUrgentRoute, servesRoute } from '../../run/placement.ts';
import { BackgroundTask, logMessage } from '../../runtime/context/background-task.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import { keepSweeping } from '../files/sweep.ts';
import { publishPresence } from '../placement/fleet.ts';
import { ActiveJobs } from './active-jobs.ts';
import type { Broker } from './broker.ts';
import { drain } from './drain.ts';
import { relay } from './relay.ts';
import { watchOrphans } from './watch-orphans.ts';

/** The queue is also polled, since a job that was put back, or a dead worker's, appears without a commit. */
const POLL_MS = 1000;

interface WorkerSignals {
  /** Take no more runs, and return when the current ones have come to rest. */
  readonly draining: AbortSignal;
  /** Return now, and leave the steps to whoever takes the runs next. It comes after `draining`. */
  readonly leaving: AbortSignal;
}

/** Drives the runs that are routed to this process, whose engine must have been opened as a worker's. It closes the broker. */
export async function runWorker(engine: Engine, broker: Broker, { draining, leaving }: WorkerSignals): Promise<void> {
  const { store, host } = engine;
  const { site, slots, lease } = engine.cluster ?? {};
  const { worker } = host.settings;
  if (!site?.workerId || !slots || !lease) throw new Error("the engine is not a worker's");
  const self = { id: site.workerId, maxActiveRuns: worker.maxActiveRuns };
  const active = new ActiveJobs(engine, slots, () => polling.wake());
  const mayFetch = (route: string): boolean => active.hasRoom(isUrgentRoute(route)) && !draining.aborted;
  leaving.addEventListener('abort', () => void active.releaseAll());

  const fetchFrom = async (route: string): Promise<boolean> => {
    if (!mayFetch(route)) return false;
    slots.taken += 1;
    try {
      const held = await broker.next(route);
      if (held) active.serve(held);
      return held !== undefined;
    } finally {
      slots.taken -= 1;
    }
  };

  let passes = 0;
  const polling: BackgroundTask = new BackgroundTask(engine, draining, async () => {
    const groups = await store.dispatches.groups();
    if (!active.hasRoom() && !groups.some(({ route }) => mayFetch(route))) return;
    const relayed = groups.filter(({ isRelayed }) => isRelayed).map(({ route }) => route);
    const all = new Set([...relayed, ...(await relay(engine, broker, groups))]);
    const routes = [...all].filter((route) => servesRoute(site, route)).sort();
    await broker.keepOnly(routes);
    // Routes take turns, within a pass and from one to the next.
    const turn = routes.splice(passes++ % (routes.length || 1)).concat(routes);
    for (const route of turn) if (await fetchFrom(route)) turn.push(route);
  });

  const unwatchOrphans = watchOrphans(engine, lease.home);
  try {
    await publishPresence(engine, self);
    logMessage(engine, 'info', `worker ${self.id} started on the filesystem "${site.filesystem}"`);
    const unwatch = store.watch((news) => news?.isRoutine || polling.wake());
    const stopPolling = every(engine.clock, POLL_MS, () => polling.wake());
    polling.wake();
    const sweeping = keepSweeping(engine, draining);
    if (!draining.aborted) await once(draining, 'abort');
    stopPolling();
    unwatch();
    await Promise.all([polling.done(), sweeping]);
    await publishPresence(engine, { ...self, isDraining: true }).catch(() => {});
    const { size } = active.jobs;
    if (size > 0)
      logMessage(
        engine,
        'info',
        `waiting for ${size} ${size === 1 ? 'run' : 'runs'} to rest; signal again to exit now`,
      );
    if (!leaving.aborted) await Promise.race([drain(engine, active, leaving), once(leaving, 'abort')]);
  } finally {
    unwatchOrphans();
    await broker.close();
  }
}
