import { setTimeout as sleep } from 'node:timers/promises';
import type { Driver } from '../../engine/drive/driver.ts';
import type { Engine } from '../../engine/engine.ts';
import { fleet, type Member } from '../../engine/placement/fleet.ts';
import { missingMachine } from '../../engine/placement/why-elsewhere.ts';
import { servesRoute } from '../../run/placement.ts';
import type { Dispatch } from '../../store/dispatches.ts';
import { messageOf } from '../../values/failure.ts';
import { say } from '../duty.ts';
import type { Hands } from './hands.ts';

const POLL_MS = 1000;

/**
 * Returns when the runs in hand have come to rest, or never can. One that waits for a descendant which no other worker
 * may take would wait for ever, so this worker takes that descendant if it may, and otherwise leaves the run.
 */
export async function drain(engine: Engine, hands: Hands, leaving: AbortSignal): Promise<void> {
  const declined = new Set<string>();
  while (hands.jobs.size > 0 && !leaving.aborted) {
    const stuck = await findStuck(engine, hands, declined).catch((error): Driver[] => {
      say(engine, 'error', messageOf(error));
      return [];
    });
    if (stuck.length === hands.jobs.size && stuck.every((driver) => engine.slots?.isIdle(driver))) {
      for (const { name, id } of stuck.map(({ journal }) => journal.state.origin))
        say(engine, 'warn', `leaving ${name}:${id} to the next worker: it waits for a child that none may take`);
      // In the same turn as the check, so that no step starts in between.
      await Promise.all([hands.letGo(), ...stuck.map((driver) => driver.leave())]);
      return;
    }
    const pause = sleep(POLL_MS, undefined, { signal: leaving }).catch(() => {});
    await Promise.race([Promise.all(hands.jobs), pause]);
  }
}

/** Takes up the stranded descendants that it can, and returns the runs that have others. */
async function findStuck(engine: Engine, hands: Hands, declined: Set<string>): Promise<Driver[]> {
  const parents = [...hands.active].flatMap((key) => engine.drivers.get(key) ?? []);
  const members = await fleet(engine);
  const stuck: Driver[] = [];
  for (const driver of parents.filter(({ journal }) => journal.state.hasChildren)) {
    const stranded = await strandedBelow(engine, members, driver.journal.key);
    const takable = stranded.filter(
      ({ job, route }) => engine.site && servesRoute(engine.site, route) && !declined.has(job),
    );
    for (const { key, job } of takable) {
      if (!hands.hasRoom || hands.active.has(key)) continue;
      // Nobody relays a job for a worker that drains. The dispatch stays, so the run is delivered if this one dies.
      hands.serve({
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
    if (row.status === 'running' && !row.isOrphaned) found.push(...(await strandedBelow(engine, members, row.key)));
    else if (missingMachine(members, row))
      found.push(...[await store.dispatches.get(row.key)].flatMap((each) => each ?? []));
  }
  return found;
}
