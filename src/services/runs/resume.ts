import { fleet, sharedLimit } from '../../cluster/placement/fleet.ts';
import { filesystemId } from '../../cluster/placement/site.ts';
import { suits } from '../../run/placement.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import { pollIfWatched, takeFromQueue } from '../../runtime/execution/take-queued.ts';
import { isInterrupted } from '../../runtime/journal/find-run.ts';
import { deadAmong } from '../../store/processes.ts';
import type { RunRow } from '../../store/store.ts';
import { meetDeadlines } from './meet-deadlines.ts';
import { untilResumeTime } from './resume-at.ts';

const QUEUE_POLL_MS = 200;
/** A command that has stayed with a run shows its progress, so it is given this long to resume the run first. */
const HEAD_START_MS = 2000;

/** Whether a scheduler is running. If a run is given, only schedulers that may take it count. */
export async function isSchedulerUp(engine: Engine, row?: RunRow): Promise<boolean> {
  const { store } = engine;
  const { site } = engine.cluster ?? {};
  if (site && row?.placement) return (await fleet(engine)).some((each) => !each.worker && suits(each, row.placement));
  return (await store.processes.living(await store.schedulers())).length > 0;
}

/** Lists this process as a scheduler, and forgets those that have died. Returns how to take it off the list. */
export async function registerScheduler({ store, id }: Engine): Promise<() => Promise<void>> {
  for (const other of await deadAmong(store.processes, await store.schedulers())) await store.removeScheduler(other);
  await store.addScheduler(id);
  return () => store.removeScheduler(id);
}

/** Whether this home's scheduler, server or command line (as opposed to a worker) may drive the run. */
export function isForThisHome({ store, cluster, host }: Engine, { placement }: RunRow): boolean {
  if (!store.processes.leases) return true;
  return suits({ filesystem: cluster?.site.filesystem ?? filesystemId(host.settings) }, placement);
}

/** Makes sure that a process will drive the run: a running scheduler, or else a new background process. */
export async function ensureCarriedOn(engine: Engine, key: string): Promise<void> {
  const row = await engine.store.run(key);
  if (!row || !needsProcess(row) || !isForThisHome(engine, row) || (await isSchedulerUp(engine, row))) return;
  await engine.startCarryOn(key);
}

/** Waits until a resting run's time has come, or its pull request has news, and then starts a process to drive it. */
export async function wakeWhenDue(engine: Engine, key: string): Promise<void> {
  const first = await engine.store.run(key);
  for (let rests = first?.resumesAt !== undefined; first && rests; ) {
    const due = await untilResumeTime(engine, first, first.pullRequestUrl ? 0 : HEAD_START_MS);
    // Whoever takes the run meanwhile sees to its next wait.
    if (!due) return;
    await meetDeadlines(engine, due);
    await pollIfWatched(engine, due);
    rests = (await engine.store.run(key))?.resumesAt !== undefined;
    if (rests && due.pullRequestUrl === undefined) return;
  }
  await engine.startCarryOn(key);
}

/** Waits until the run's queue has room, then drives the run until it ends or waits. A resting run goes to `wake`. */
export async function carryOn(engine: Engine, key: string, wake = wakeWhenDue): Promise<void> {
  const first = await engine.store.run(key);
  if (first?.resumesAt !== undefined) return wake(engine, key);
  for (let row = await engine.store.run(key); row && needsProcess(row); row = await engine.store.run(key)) {
    if (row.resumesAt !== undefined) return;
    const running = (await engine.store.listRuns({ statuses: ['running'] })).filter(
      (run) => run.queueKey === row.queueKey,
    );
    const ignoredOwners = running.filter((run) => !holdsSlot(run)).map((run) => run.owner ?? '');
    const limit = sharedLimit(engine, await fleet(engine), row.queueKey);
    if (row.status === 'running' || running.length - ignoredOwners.length < limit) {
      const taken = await takeFromQueue(engine, row, { name: row.queueKey, limit, ignoredOwners });
      if (taken === 'held') return;
      if (taken !== 'lost') return taken.rested;
    } else if (row.startsItself) {
      // The run that frees a slot starts another process for this one.
      return running.some(isInterrupted) ? engine.startNext?.() : undefined;
    } else if (await isSchedulerUp(engine, row)) {
      return;
    }
    await engine.clock.sleep(QUEUE_POLL_MS);
  }
  // The run may have been stopped or dequeued since it was given its turn, which then goes to the next.
  if (!first || first.startsItself) await engine.startNext?.();
}

/** Without a scheduler, a run whose process died is adopted only if it starts itself. Any other must not block its queue. */
export function holdsSlot(running: RunRow): boolean {
  return !isInterrupted(running) || (running.startsItself === true && !running.held);
}

function needsProcess(row: RunRow): boolean {
  return (row.status === 'queued' && !row.isBlocked) || row.resumesAt !== undefined || isInterrupted(row);
}
