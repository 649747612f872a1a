import { setTimeout as sleep } from 'node:timers/promises';
import { findRun } from '../../engine/requests/find-run.ts';
import { likeRun, startRun } from '../../engine/requests/start.ts';
import { stopRun, untilFinished } from '../../engine/requests/stop.ts';
import { Failure } from '../../values/failure.ts';
import { runInForeground } from '../foreground.ts';
import type { Invocation } from '../invocation.ts';

export function restart(call: Invocation): Promise<number> {
  const { target: name, actor } = call;
  return runInForeground(call, async (engine) => {
    const row = await findRun(engine, { name, id: call.flags.text('run-id') });
    if (row.status !== 'running') throw new Failure(`DAG ${name} is not running, current status: ${row.status}`);
    const request = await likeRun(engine, row);
    const { rested } = await stopRun(engine, row, actor);
    await (rested ?? untilFinished(engine, row.key));
    await sleep(request.located.workflow.restartWaitSec * 1000);
    return startRun(engine, { ...request, trigger: 'restart', actor });
  });
}
