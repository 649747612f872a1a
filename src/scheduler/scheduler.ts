import { once } from 'node:events';
import { keepSweeping } from '../cluster/files/sweep.ts';
import { publishPresence } from '../cluster/placement/fleet.ts';
import { BackgroundTask } from '../runtime/context/background-task.ts';
import type { Engine } from '../runtime/context/engine.ts';
import { DueRuns } from '../services/queues/due-runs.ts';
import { QueueServer } from '../services/queues/queue-server.ts';
import { registerScheduler } from '../services/runs/resume.ts';
import { Timetable } from './timetable.ts';

/** A dead process or a passed deadline causes no commit, so both are polled for. */
const POLL_MS = 1000;

/** Serves queues, schedules and deadlines until the signal aborts. Any number of processes may do so at once. */
export async function runScheduler(engine: Engine, signal: AbortSignal): Promise<void> {
  await engine.notifier.serve();
  await publishPresence(engine);
  const unregister = await registerScheduler(engine);

  const task = (work: () => Promise<void>): BackgroundTask => new BackgroundTask(engine, signal, work);
  const queueServer = new QueueServer(engine, signal, () => queues.wake());
  const timetable = new Timetable(engine, signal);
  const dueRuns = new DueRuns(engine);
  const queues: BackgroundTask = task(() => queueServer.startQueued());
  const deadlines: BackgroundTask = task(async () => {
    if (await dueRuns.serve()) deadlines.wake();
  });
  const tasks = [task(() => queueServer.adoptInterrupted()), queues, deadlines, task(() => timetable.serve())];

  const unwatch = queueServer.watch();
  let cancelTimer = (): void => {};
  const poll = (): void => {
    for (const each of tasks) each.wake();
    // Aligning to the clock on each tick hits the start of every minute, even after the machine has slept.
    cancelTimer = engine.clock.after(POLL_MS - (engine.clock.now() % POLL_MS), poll);
  };
  poll();
  const sweeping = keepSweeping(engine, signal);

  if (!signal.aborted) await once(signal, 'abort');
  cancelTimer();
  unwatch();
  await Promise.all([sweeping, ...tasks.map((each) => each.done())]);
  timetable.close();
  await unregister();
}
