import { doOptions } from '../../api/schemas/do.ts';
import { doPlanView } from '../../api/views/do.ts';
import { actorOf, RUN_ANY_TEXT } from '../../services/access/roles.ts';
import { queueBacklog, readBacklog } from '../../services/do/backlog.ts';
import { type DoPlan, planDo } from '../../services/do/plan.ts';
import { doRequest } from '../../services/do/request.ts';
import { startRun } from '../../services/runs/start.ts';
import { badInput } from '../errors.ts';
import { required } from '../input.ts';
import { type Answer, type Call, requireAccess } from '../tool.ts';
import type { ExecuteInput } from './input.ts';
import type { ActionResult } from './runs.ts';

export async function doTask(call: Call, input: ExecuteInput): Promise<ActionResult> {
  const task = required(input, 'task');
  const plan = await planOf(call, input);
  const run = await startRun(call.engine, doRequest(plan, { task, actor: actorOf(call.caller), id: input.dagRunId }));
  call.keep(run);
  return { run, fields: { choices: plan.choices, uncommitted: plan.uncommitted } };
}

export async function doEach(call: Call, input: ExecuteInput): Promise<Answer> {
  for (const field of ['dagRunId', 'wait'] as const)
    if (input[field]) throw badInput(field, `The ${field} field is for one run, and cannot go with each or issues.`);
  const plan = await planOf(call, input);
  const items = await readBacklog(call.engine.host, plan, input);
  const runs = await queueBacklog(call.engine, plan, items, { actor: actorOf(call.caller), parallel: input.parallel });
  return {
    text: 'Each item has a run. They work in the background, each up to its review.',
    attached: [],
    fields: { runs, choices: plan.choices, uncommitted: plan.uncommitted },
  };
}

export async function printPlan(call: Call, input: ExecuteInput): Promise<Answer> {
  return {
    text: 'This is the plan. Nothing was started.',
    attached: [],
    fields: doPlanView(await planOf(call, input)),
  };
}

function planOf(call: Call, input: ExecuteInput): Promise<DoPlan> {
  requireAccess(call, RUN_ANY_TEXT);
  required(input, 'repository');
  const { repository, ...options } = doOptions.strip().parse(input);
  return planDo(call.engine.host, repository, options);
}
