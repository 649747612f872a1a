import type { Engine } from '../../engine/engine.ts';
import { findRun } from '../../engine/requests/find-run.ts';
import { stopRun } from '../../engine/requests/stop.ts';
import type { RunRow } from '../../store/store.ts';
import type { Invocation } from '../invocation.ts';
import { loadTarget, targetName } from '../workflow-argument.ts';

export async function stop(call: Invocation): Promise<void> {
  const engine = await call.openEngine({ log: call.logEntry });
  const id = call.flags.text('run-id');
  const rows = id ? [await findRun(engine, { name: targetName(call), id })] : await liveRuns(call, engine);
  if (rows.length === 0) call.log('info', `no run of ${call.target} is live`);
  const handlers: (Promise<void> | undefined)[] = [];
  for (const row of rows) {
    const { wasLive, rested } = await stopRun(engine, row, call.actor);
    call.log('info', `run ${row.name}:${row.id} ${wasLive ? 'was asked to stop' : 'had ended already'}`);
    handlers.push(rested);
  }
  await Promise.all(handlers);
}

/** The runs that have started and not finished. One that has yet to start is for `dequeue`. */
async function liveRuns(call: Invocation, { store }: Engine): Promise<RunRow[]> {
  let name = call.target;
  try {
    name = loadTarget(call).workflow.name;
  } catch (error) {
    // A run must be stoppable after its file has been broken or deleted.
    if ((await store.listRuns({ name, limit: 1 })).length === 0) throw error;
  }
  const rows = await store.listRuns({ name, statuses: ['running', 'waiting', 'queued'] });
  return rows.filter(({ startedAt }) => startedAt !== undefined);
}
