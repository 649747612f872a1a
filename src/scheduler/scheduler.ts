import type { Engine } from '../engine/engine.ts';
import { isAlive } from '../process/identity.ts';
import { messageOf } from '../values/failure.ts';
import { QueueServer } from './queues.ts';

/** The death of a process commits nothing, so it has to be looked for. */
const PATROL_MS = 1000;

/** Serves the queues until the signal aborts. Any number of processes may do so at once. */
export async function runScheduler(engine: Engine, signal: AbortSignal): Promise<void> {
  const { store } = engine;
  for (const other of await store.schedulers()) if (!isAlive(other)) await store.removeScheduler(other);
  await store.addScheduler(engine.id);

  let isDue = true;
  let patrolIsDue = true;
  let wake = (): void => {};
  const poke = (): void => {
    isDue = true;
    wake();
  };
  const queues = new QueueServer(engine, poke);
  // Steps of the runs that it drives commit all the time, and free no slot.
  const unwatch = store.watch((keys) => keys?.every((key) => engine.drivers.has(key)) || poke());
  const patrol = setInterval(() => {
    patrolIsDue = true;
    poke();
  }, PATROL_MS);
  signal.addEventListener('abort', poke);

  while (!signal.aborted) {
    await new Promise<void>((resolve) => {
      wake = resolve;
      if (isDue) resolve();
    });
    await new Promise(setImmediate);
    isDue = false;
    try {
      if (patrolIsDue && !signal.aborted) {
        patrolIsDue = false;
        await queues.adoptInterrupted();
      }
      if (!signal.aborted) await queues.startQueued();
    } catch (error) {
      engine.observer.log?.({ at: Date.now(), level: 'error', message: messageOf(error) });
    }
  }
  clearInterval(patrol);
  unwatch();
  await store.removeScheduler(engine.id);
}
