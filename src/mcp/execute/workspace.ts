import { actorOf, RUN } from '../../services/access/roles.ts';
import { forkRun } from '../../services/runs/fork.ts';
import { openWorkspace } from '../../services/runs/open-workspace.ts';
import { findRun } from '../../services/runs/read-runs.ts';
import { required } from '../input.ts';
import { type Call, requireAccess } from '../tool.ts';
import type { ExecuteInput } from './input.ts';
import type { ActionResult } from './runs.ts';

export async function fork(call: Call, input: ExecuteInput): Promise<ActionResult> {
  requireAccess(call, RUN);
  const { name, dagRunId: id, stepName: step, newDagRunId } = input;
  const round = required(input, 'round');
  const run = await forkRun(call.engine, {
    run: { name, id },
    round,
    step,
    id: newDagRunId,
    actor: actorOf(call.caller),
  });
  return { run, fields: { forkedFrom: { id, round } } };
}

export async function open(call: Call, { name, dagRunId: id }: ExecuteInput): Promise<ActionResult> {
  requireAccess(call, RUN);
  const run = await findRun(call.engine, { name, id });
  return { run, fields: { ...(await openWorkspace(call.engine, run, call.signal)) } };
}
