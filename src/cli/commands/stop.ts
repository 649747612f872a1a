import type { Engine } from '../../runtime/context/engine.ts';
import { listRuns, type RunRow } from '../../services/runs/read-runs.ts';
import { stopRun } from '../../services/runs/stop.ts';
import { runLabel } from '../../workflow/full-name.ts';
import type { Invocation } from '../invocation.ts';
import { nameOfRuns, ofTargetProject, targetRun } from '../workflow-argument.ts';

export async function stop(call: Invocation): Promise<void> {
  const engine = await call.openEngine({ log: call.logEntry });
  const id = call.flags.text('run-id');
  const rows = id ? [await targetRun(call, engine)] : await liveRuns(call, engine);
  if (rows.length === 0) call.log('info', `no run of ${call.target} is live`);
  const handlers: (Promise<void> | undefined)[] = [];
  for (const row of rows) {
    const { wasLive, rested } = await stopRun(engine, row, call.actor);
    call.log('info', `run ${runLabel(row)} ${wasLive ? 'was asked to stop' : 'had ended already'}`);
    handlers.push(rested);
  }
  await Promise.all(handlers);
}

/** The runs that have started and not finished. One that has yet to start is for `dequeue`. */
async function liveRuns(call: Invocation, engine: Engine): Promise<RunRow[]> {
  const name = await nameOfRuns(call, engine);
  const rows = await listRuns(engine, { name, statuses: ['running', 'waiting', 'queued'] });
  const started = rows.filter(({ startedAt }) => startedAt !== undefined);
  return ofTargetProject(call, started);
}
