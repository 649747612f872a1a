import * as z from 'zod';
import { count, queryCount, strings, textMap } from './common.ts';
import { budget } from './usage.ts';

export const runFields = z.object({
  params: z.string().optional().describe('`k=v k2=v2`, or JSON text.'),
  dagRunId: z.string().optional(),
  singleton: z.boolean().optional(),
  labels: strings.optional(),
  tags: strings.optional(),
  profile: z.literal('', 'Reprise has no runtime profiles').optional(),
});
export type RunFields = z.infer<typeof runFields>;

export const started = z.object({ dagRunId: z.string(), name: z.string() });
export type Started = z.infer<typeof started>;

export const retryRequest = z.object({
  dagRunId: z.string().optional(),
  stepName: z.string().optional(),
  includeDownstream: z.boolean().optional(),
  bypassPreconditions: z.boolean().optional(),
  subDAGRunId: z.string().optional(),
  budget: budget.optional().describe('Higher limits for the whole run.'),
});
export type RetryRequest = z.infer<typeof retryRequest>;

/** Which round the person looked at. A decision on any other gets 409. */
export const expectation = z.object({ expectedIteration: queryCount.optional(), expectedRound: queryCount.optional() });

export const candidateQuery = { candidate: queryCount.optional().describe('Which one of `best_of`, counting from 1.') };

export const completionQuery = expectation.extend(candidateQuery);

export const pushBackQuery = completionQuery.extend({
  fromRound: queryCount.optional().describe("Puts this round's files back in the workspace first."),
});

const decided = { dagName: z.string(), dagRunId: z.string(), queued: z.boolean() };
const taskDecided = {
  ...decided,
  stepId: z.string(),
  resumeRequested: z.boolean(),
  warning: z.string().optional().describe('Why the run will stay queued.'),
};

export const completion = z.object({ ...taskDecided, alreadyCompleted: z.boolean(), remainingWaitingSteps: count });
export type Completion = z.infer<typeof completion>;

export const pushBack = z.object({
  ...taskDecided,
  rewindTo: z.string(),
  iteration: count,
  alreadyPushedBack: z.boolean(),
});

export const resumption = z.object(decided);

export const gateInputs = z.object({ inputs: textMap.optional() });

export const gateResult = z.object({
  dagRunId: z.string(),
  stepName: z.string(),
  subDAGRunId: z.string().optional(),
  resumed: z.boolean(),
  approvalIteration: count,
});
export type GateResult = z.infer<typeof gateResult>;
