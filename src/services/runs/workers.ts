import { fleet, isWorker, takesRuns, type WorkerMember } from '../../cluster/placement/fleet.ts';
import { missingMachine } from '../../cluster/placement/why-elsewhere.ts';
import { servesRoute } from '../../run/placement.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import type { RunRow } from '../../store/store.ts';

const MAX_STRANDED = 100;

export interface WorkerReport {
  readonly member: WorkerMember;
  /** Those that count towards its limit, so not the children that go with their parents. */
  readonly runs: readonly RunRow[];
}

export interface StrandedRun {
  readonly row: RunRow;
  readonly why: string;
}

/** The workers that are up, by id. */
export async function listWorkers(engine: Engine): Promise<WorkerReport[]> {
  const workers = (await fleet(engine)).filter(isWorker).sort((a, b) => a.worker.id.localeCompare(b.worker.id));
  const running = workers.length > 0 ? await engine.store.listDispatched({ status: 'running' }) : [];
  return workers.map((member) => ({
    member,
    runs: running.filter(({ owner, isParked }) => owner === member.process && !isParked),
  }));
}

/** The oldest runs that no worker that is up may take. */
export async function listStranded(engine: Engine): Promise<StrandedRun[]> {
  const { store } = engine;
  const members = (await fleet(engine)).filter(takesRuns);
  const routes = [...new Set((await store.dispatches.groups()).map(({ route }) => route))];
  const unserved = routes.filter((route) => !members.some((member) => servesRoute(member, route)));
  const rows = unserved.length > 0 ? await store.listDispatched({ routes: unserved, limit: MAX_STRANDED }) : [];
  return rows.flatMap((row) => {
    const missing = (row.status === 'queued' || row.isOrphaned || row.isParked) && missingMachine(members, row);
    return missing ? { row, why: missing.message } : [];
  });
}
