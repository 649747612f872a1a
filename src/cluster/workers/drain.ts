import { servesRoute } from '../../run/placement.ts';
import { logMessage } from '../../runtime/context/background-task.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import type { Driver } from '../../runtime/driver/driver.ts';
import type { Dispatch } from '../../store/dispatches.ts';
import { messageOf } from '../../values/failure.ts';
import { runLabel } from '../../workflow/full-name.ts';
import { fleet, type Member } from '../placement/fleet.ts';
import { missingMachine } from '../placement/why-elsewhere.ts';
import type { ActiveJobs } from './active-jobs.ts';

const POLL_MS = 1000;

/**
 * Returns when the worker's runs have come to rest or are parked. A run that cannot be parked might wait for ever for a
 * descendant that no other worker may take. This worker runs that descendant if it may, and otherwise leaves the run.
 */
export async function drain(engine: Engine, active: ActiveJobs, leaving: AbortSignal): Promise<void> {
  const declined = new Set<string>();
  while (active.jobs.size > 0 && !leaving.aborted) {
    const stuck = await findStuck(engine, active, declined).catch((error): Driver[] => {
      logMessage(engine, 'error', messageOf(error));
      return [];
    });
    if (stuck.length === active.jobs.size && stuck.every((driver) => driver.isWaiting)) {
      for (const { name, id } of stuck.map(({ journal }) => journal.state.origin))
        logMessage(
          engine,
          'warn',
          `leaving ${runLabel({ name, id })} to the next worker: it waits for a child that none may take`,
        );
      // In the same turn as the check, so that no step starts in between.
      await Promise.all([active.releaseAll(), ...stuck.map((driver) => driver.leave())]);
      return;
    }
    const pause = engine.clock.sleep(POLL_MS, leaving);
    await Promise.race([Promise.all(active.jobs), pause]);
  }
}

/** Takes up the stranded descendants that it can, and returns the runs that have others. */
async function findStuck(engine: Engine, active: ActiveJobs, declined: Set<string>): Promise<Driver[]> {
  const parents = [...active.keys].flatMap((key) => engine.drivers.get(key) ?? []);
  const members = await fleet(engine);
  const stuck: Driver[] = [];
  for (const driver of parents.filter(({ journal }) => journal.state.children.open.size > 0)) {
    const stranded = await strandedBelow(engine, members, driver.journal.key);
    const takable = stranded.filter(
      ({ job, route }) => engine.cluster && servesRoute(engine.cluster.site, route) && !declined.has(job),
    );
    for (const { key, job } of takable) {
      if (!active.hasRoom() || active.keys.has(key)) continue;
      // Nobody relays a job for a worker that drains. The dispatch stays, so the run is delivered if this one dies.
      active.serve({
        key,
        job,
        finish: async (): Promise<void> => {},
        putBack: async (): Promise<void> => void declined.add(job),
      });
    }
    if (takable.length < stranded.length) stuck.push(driver);
  }
  return stuck;
}

async function strandedBelow(engine: Engine, members: readonly Member[], parentKey: string): Promise<Dispatch[]> {
  const { store } = engine;
  const found: Dispatch[] = [];
  for (const row of await store.listRuns({ parentKey, statuses: ['queued', 'running'] })) {
    const isLive = row.status === 'running' && !row.isOrphaned;
    if (isLive) found.push(...(await strandedBelow(engine, members, row.key)));
    const dispatch = (!isLive || row.isParked) && missingMachine(members, row) && (await store.dispatches.get(row.key));
    if (dispatch && (dispatch.dueAt ?? 0) <= engine.clock.now()) found.push(dispatch);
  }
  return found;
}
