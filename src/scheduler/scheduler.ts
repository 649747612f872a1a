import { once } from 'node:events';
import type { Engine } from '../engine/engine.ts';
import { introduce } from '../engine/placement/fleet.ts';
import { deadAmong } from '../store/processes.ts';
import { DueRuns } from './due-runs.ts';
import { Duty } from './duty.ts';
import { QueueServer } from './queues.ts';
import { keepSweeping } from './sweeping.ts';
import { Timetable } from './timetable.ts';

/** Neither the death of a process nor the passing of time commits anything, so they have to be looked for. */
const PATROL_MS = 1000;

/** Serves queues, schedules and deadlines until the signal aborts. Any number of processes may do so at once. */
export async function runScheduler(engine: Engine, signal: AbortSignal): Promise<void> {
  const { store } = engine;
  for (const other of await deadAmong(store.processes, await store.schedulers())) await store.removeScheduler(other);
  await engine.post.serve();
  await introduce(engine);
  await store.addScheduler(engine.id);

  const duty = (work: () => Promise<void>): Duty => new Duty(engine, signal, work);
  const queueServer = new QueueServer(engine, signal, () => queues.poke());
  const timetable = new Timetable(engine, signal);
  const dueRuns = new DueRuns(engine);
  const queues: Duty = duty(() => queueServer.startQueued());
  const deadlines: Duty = duty(async () => {
    if (await dueRuns.serve()) deadlines.poke();
  });
  const duties = [duty(() => queueServer.adoptInterrupted()), queues, deadlines, duty(() => timetable.serve())];

  // Steps commit all the time, and free no slot.
  const unwatch = store.watch((news) => news?.isRoutine || queues.poke());
  let timer: NodeJS.Timeout | undefined;
  const patrol = (): void => {
    for (const each of duties) each.poke();
    // Reading the clock each time meets the turn of a minute, also after the machine has slept.
    timer = setTimeout(patrol, PATROL_MS - (Date.now() % PATROL_MS));
  };
  patrol();
  const sweeping = keepSweeping(engine, signal);

  if (!signal.aborted) await once(signal, 'abort');
  clearTimeout(timer);
  unwatch();
  await Promise.all([sweeping, ...duties.map((each) => each.done())]);
  timetable.close();
  await store.removeScheduler(engine.id);
}
