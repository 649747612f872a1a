import { type RetryRequest, retryRequest } from '../../api/schemas/requests.ts';
import { retryPlan } from '../../api/schemas/retry-plan.ts';
import { viewUsage } from '../../run/spend.ts';
import { inBackground } from '../../services/runs/background.ts';
import { planRetry } from '../../services/runs/plan-retry.ts';
import type { RunRow } from '../../services/runs/read-runs.ts';
import { checkAtRest, type RetryOptions, retryRun } from '../../services/runs/retry.ts';
import { Refusal } from '../../values/failure.ts';
import { type Call, RUN, route } from '../route.ts';
import { RUN_PATH, rowOf } from '../run-route.ts';

const retrying = { needs: RUN, body: retryRequest };

export const retryRoutes = [
  route(`POST ${RUN_PATH}/retry`, { summary: 'Give a run another attempt', ...retrying }, async (call) => {
    const retried = await retryRun(call.engine, ...(await retryOf(call)));
    if (retried !== 'queued') inBackground(call.engine, retried);
  }),

  route(
    `POST ${RUN_PATH}/retry-plan`,
    { summary: 'Say what a retry would do', ...retrying, response: retryPlan },
    async (call) => {
      const { budget, ...plan } = await planRetry(call.engine, ...(await retryOf(call)));
      if (!budget) return plan;
      const { spend, ...funding } = budget;
      return { ...plan, budget: { ...funding, usage: viewUsage(spend) } };
    },
  ),
];

async function retryOf(call: Call<unknown, RetryRequest>): Promise<[RunRow, RetryOptions]> {
  const { body, actor } = call;
  const named = call.param('dagRunId');
  const step = body.stepName || undefined;
  const root = await rowOf(call, { name: call.param('name'), id: named === 'latest' ? undefined : named });
  if (body.dagRunId && body.dagRunId !== root.id && body.dagRunId !== named) {
    throw new Refusal('invalid', 'dagRunId in the request body must match the path');
  }
  const option = (['includeDownstream', 'bypassPreconditions'] as const).find((name) => body[name]);
  if (option && !step) throw new Refusal('invalid', `${option} requires stepName`);
  checkAtRest(root);
  const row = body.subDAGRunId ? await rowOf(call, { ...root, childId: body.subDAGRunId }) : root;
  const { includeDownstream: downstream, bypassPreconditions, budget } = body;
  return [row, { step, downstream, bypassPreconditions, budget, actor }];
}
