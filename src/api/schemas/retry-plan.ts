import * as z from 'zod';
import { count } from './common.ts';
import { stepStatusLabel } from './nodes.ts';
import { runStatusLabel } from './runs.ts';
import { budget, usage } from './usage.ts';

const run = { dagName: z.string(), dagRunId: z.string() };

const plannedStep = z.object({
  nodeId: z.string(),
  ...run,
  depth: count.describe('0 in the root run. The steps of a child run that goes on follow the step that called it.'),
  previousStatus: stepStatusLabel,
  isConditional: z.boolean().describe('It runs only if its preconditions hold.'),
  asksPerson: z.boolean(),
  isHandler: z.boolean(),
  isOverBudget: z.boolean().describe('The budget of its run will refuse it.'),
});
export type PlannedStep = z.infer<typeof plannedStep>;

export const retryPlan = z
  .object({
    steps: z.array(plannedStep),
    status: runStatusLabel
      .optional()
      .describe('Of the root run, if each step succeeds and is approved. Absent when a model chooses the steps.'),
    reason: z.string().optional().describe('Why that is not `succeeded`.'),
    budget: z
      .object({
        ...run,
        limits: budget,
        usage: usage.optional(),
        reached: z.enum(['tokens', 'usd']).optional(),
        isInDoubt: z.boolean().describe('Calls did not report what they used. The same amount may be given again.'),
      })
      .optional()
      .describe("The budget that the request's would replace, as it is now."),
  })
  .meta({ id: 'RetryPlan' });
export type RetryPlan = z.infer<typeof retryPlan>;
