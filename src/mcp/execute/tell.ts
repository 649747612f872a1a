import { actorOf, RUN } from '../../services/access/roles.ts';
import { findRun } from '../../services/runs/read-runs.ts';
import { tellAgent } from '../../services/runs/tell.ts';
import { type Call, requireAccess } from '../tool.ts';
import type { ExecuteInput } from './input.ts';
import type { ActionResult } from './runs.ts';

export async function tell(call: Call, input: ExecuteInput): Promise<ActionResult> {
  requireAccess(call, RUN);
  const { name, dagRunId: id, subDAGRunId: childId, stepName, message = '' } = input;
  const { step, ...told } = await tellAgent(call.engine, await findRun(call.engine, { name, id, childId }), {
    text: message,
    step: stepName,
    actor: actorOf(call.caller),
    senderMarks: await call.caller.marks?.(),
  });
  return { run: await findRun(call.engine, { name, id }), fields: { stepName: step, ...told } };
}
