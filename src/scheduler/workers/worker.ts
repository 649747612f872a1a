import { once } from 'node:events';
import type { Engine } from '../../engine/engine.ts';
import { introduce } from '../../engine/placement/fleet.ts';
import { servesRoute } from '../../run/placement.ts';
import { messageOf } from '../../values/failure.ts';
import { Duty, say } from '../duty.ts';
import { keepSweeping } from '../sweeping.ts';
import { Broker } from './broker.ts';
import { drain } from './drain.ts';
import { Hands } from './hands.ts';
import { relay } from './relay.ts';

/** A job that was put back, or a dead worker's, becomes available without a commit. */
const PATROL_MS = 1000;

export interface WorkerSignals {
  /** Take no more runs, and return when those in hand have come to rest. */
  readonly draining: AbortSignal;
  /** Return now, and leave the steps to whoever takes the runs next. It comes after `draining`. */
  readonly leaving: AbortSignal;
}

/** Drives the runs that are routed to this process, whose engine must have been opened as a worker's. */
export async function runWorker(engine: Engine, { draining, leaving }: WorkerSignals): Promise<void> {
  const { store, site, slots, host } = engine;
  const { databaseUrl, worker } = host.settings;
  if (!site?.workerId || !slots || !databaseUrl) throw new Error("the engine is not a worker's");
  const self = { id: site.workerId, maxActiveRuns: worker.maxActiveRuns };
  const broker = await Broker.open(databaseUrl, (error) => say(engine, 'warn', `job queue: ${messageOf(error)}`));
  const hands = new Hands(engine, slots, () => duty.poke());
  const hasRoom = (): boolean => hands.hasRoom && !draining.aborted;
  leaving.addEventListener('abort', () => void hands.letGo());

  const fetchFrom = async (route: string): Promise<boolean> => {
    if (!hasRoom()) return false;
    slots.taken += 1;
    try {
      const delivery = await broker.next(route);
      if (delivery) hands.serve(delivery);
      return delivery !== undefined;
    } finally {
      slots.taken -= 1;
    }
  };

  let passes = 0;
  const duty: Duty = new Duty(engine, draining, async () => {
    if (!hasRoom()) return;
    const lines = await store.dispatches.lines();
    const relayed = lines.filter(({ isRelayed }) => isRelayed).map(({ route }) => route);
    const all = new Set([...relayed, ...(await relay(engine, broker, lines))]);
    const routes = [...all].filter((route) => servesRoute(site, route)).sort();
    await broker.keepOnly(routes);
    // Routes take turns, within a pass and from one to the next.
    const turn = routes.splice(passes++ % (routes.length || 1)).concat(routes);
    for (const route of turn) if (await fetchFrom(route)) turn.push(route);
  });

  try {
    await introduce(engine, self);
    say(engine, 'info', `worker ${self.id} started on the filesystem "${site.filesystem}"`);
    const unwatch = store.watch((news) => news?.isRoutine || duty.poke());
    const patrol = setInterval(() => duty.poke(), PATROL_MS);
    duty.poke();
    const sweeping = keepSweeping(engine, draining);
    if (!draining.aborted) await once(draining, 'abort');
    clearInterval(patrol);
    unwatch();
    await Promise.all([duty.done(), sweeping]);
    await introduce(engine, { ...self, isDraining: true }).catch(() => {});
    const { size } = hands.jobs;
    if (size > 0)
      say(engine, 'info', `waiting for ${size} ${size === 1 ? 'run' : 'runs'} to rest; signal again to exit now`);
    if (!leaving.aborted) await Promise.race([drain(engine, hands, leaving), once(leaving, 'abort')]);
  } finally {
    await broker.close();
  }
}
