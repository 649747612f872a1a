import { setTimeout as sleep } from 'node:timers/promises';
import type { Engine } from '../../runtime/context/engine.ts';
import { findRun, listRuns, type RunRow } from '../../services/runs/read-runs.ts';
import { requestFromRun, startRun } from '../../services/runs/start.ts';
import { stopRun, untilFinished } from '../../services/runs/stop.ts';
import { Failure } from '../../values/failure.ts';
import { shortName } from '../../workflow/full-name.ts';
import { runInForeground } from '../foreground.ts';
import type { Invocation } from '../invocation.ts';
import { ofTargetProject, targetName } from '../workflow-argument.ts';

export function restart(call: Invocation): Promise<number> {
  const { actor } = call;
  const id = call.flags.text('run-id');
  return runInForeground(call, async (engine) => {
    const name = await targetName(call, engine, id);
    const row = id === undefined ? await latestRun(call, engine, name) : await findRun(engine, { name, id });
    if (row.status !== 'running')
      throw new Failure(`DAG ${shortName(name)} is not running, current status: ${row.status}`);
    const request = await requestFromRun(engine, row);
    const { rested } = await stopRun(engine, row, actor);
    await (rested ?? untilFinished(engine, row.key));
    await sleep(request.loaded.workflow.restartWaitSec * 1000);
    return startRun(engine, { ...request, trigger: 'restart', actor });
  });
}

async function latestRun(call: Invocation, engine: Engine, name: string): Promise<RunRow> {
  const [running] = ofTargetProject(call, await listRuns(engine, { name, statuses: ['running'] }));
  const latest = await findRun(engine, { name, project: running?.project });
  if (!running && latest.status === 'running') throw new Failure(`DAG ${shortName(name)} is not running`);
  return latest;
}
