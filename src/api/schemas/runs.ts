import * as z from 'zod';
import { runStatuses } from '../../run/status.ts';
import { agentEvent, agentTask } from './agent.ts';
import { count, jsonObject, strings, time } from './common.ts';
import { node, subRun } from './nodes.ts';
import { condition } from './steps.ts';
import { budget, usage } from './usage.ts';
import { gitWorkspace } from './workspace.ts';

export const runStatusLabel = z.enum(runStatuses);

export const openTask = z
  .object({
    kind: z.enum(['task', 'approval']),
    nodeId: z.string(),
    step: z.string().describe("What the decision routes take: a task's step id, or a gate's node id."),
    prompt: z.string(),
    round: count,
    iteration: count,
    openedAt: time,
    expiresAt: time.optional(),
    canPushBack: z.boolean(),
  })
  .meta({ id: 'OpenTask' });
export type OpenTask = z.infer<typeof openTask>;

export const runSummary = z
  .object({
    dagRunId: z.string(),
    name: z.string(),
    repository: z.string().optional().describe("For a repository's workflow: its main checkout."),
    title: z.string().optional().describe('The first line of its task, unless it was given one.'),
    item: z.string().optional().describe("What it is for, such as a task file or an issue's URL."),
    after: z.object({ name: z.string(), dagRunId: z.string() }).optional().describe('The run that it comes after.'),
    status: count,
    statusLabel: runStatusLabel,
    createdAt: time,
    queuedAt: time.optional(),
    scheduleTime: time.optional(),
    startedAt: time,
    finishedAt: time,
    durationMs: count.optional(),
    artifactsAvailable: z.boolean(),
    autoRetryCount: count,
    autoRetryLimit: count.optional(),
    autoRetryAt: time.optional().describe('When a scheduler will retry it. A stop cancels that.'),
    resumesAt: time
      .optional()
      .describe('When it goes on after a usage limit, or its pull request is next read. A retry tries at once.'),
    resumeReason: z.string().optional().describe('The usage limit that it waits for, or what its pull request does.'),
    pullRequestUrl: z.string().optional().describe('Present while it waits for this pull request.'),
    lostLogin: z.string().optional().describe('Says which coding agent is not logged in. Log in, then retry the run.'),
    params: z.string(),
    labels: strings,
    tags: strings,
    queue: z.string(),
    triggerType: z.string(),
    triggerActor: z.string().optional(),
    workerId: z.string().optional(),
    error: z.string().optional(),
    conditions: z
      .array(
        z.object({ type: z.string(), status: z.string(), reason: z.string(), message: z.string(), checkedAt: time }),
      )
      .optional()
      .describe('Why a queued run has not started.'),
    interrupted: z.boolean().describe('Its process has died. A scheduler or a retry carries it on.'),
    seq: count.describe('The number of events in its journal.'),
    usage: usage.optional().describe('Children included. Absent when no model or coding agent was called.'),
    gitWorkspace: gitWorkspace.optional().describe("What the workflow's `workspace` key gave it."),
    openTasks: z.array(openTask),
  })
  .meta({ id: 'RunSummary' });
export type RunSummary = z.infer<typeof runSummary>;

export const runDetails = runSummary
  .extend({
    type: z.enum(['graph', 'agent']),
    description: z.string().optional(),
    rootDAGRunName: z.string(),
    rootDAGRunId: z.string(),
    parentDAGRunName: z.string().optional(),
    parentDAGRunId: z.string().optional(),
    parentNodeId: z.string().optional(),
    attemptId: z.string().optional(),
    sourceFileName: z.string().optional(),
    log: z.string().describe('A path on the server.'),
    nodes: z.array(node),
    loopNodes: z.array(node).describe('The nodes of all `foreach` items, at any depth.'),
    onInit: node.optional(),
    onSuccess: node.optional(),
    onFailure: node.optional(),
    onAbort: node.optional(),
    onExit: node.optional(),
    onWait: node.optional(),
    earlierHandlers: z.array(node).describe('The handlers that ran only in earlier attempts of the run.'),
    preconditions: z.array(condition),
    unmetPrecondition: z.string().optional().describe('Why its own preconditions aborted it.'),
    budget: budget.optional(),
    shortfall: z.string().optional().describe('Why it only partly succeeded.'),
    stopping: z.boolean(),
    hasReviews: z.boolean().describe('A task or gate has opened in it, or was decided in a run below it.'),
    humanTaskResumePending: z.boolean(),
    refusedDecisions: z.array(z.object({ nodeId: z.string(), by: z.string(), reason: z.string(), at: time })),
    agentTasks: z.array(agentTask).optional(),
    agentEvents: z.array(agentEvent).optional(),
  })
  .meta({ id: 'RunDetails' });
export type RunDetails = z.infer<typeof runDetails>;

export const runDetailsBody = z.object({ dagRunDetails: runDetails });
export type RunDetailsBody = z.infer<typeof runDetailsBody>;

export const runPage = z.object({
  dagRuns: z.array(runSummary),
  nextCursor: z.string().optional().describe('Leads to older runs.'),
  prevCursor: z.string().optional().describe('Leads to newer runs.'),
});
export type RunPage = z.infer<typeof runPage>;

export const subRuns = z.object({
  subRuns: z.array(runSummary.extend({ dagName: subRun.shape.dagName, parentNodeId: z.string().optional() })),
});
export type SubRuns = z.infer<typeof subRuns>;

export const runOutputs = z.object({
  metadata: z.object({
    dagName: z.string(),
    dagRunId: z.string(),
    attemptId: z.string(),
    status: runStatusLabel,
    completedAt: time,
    params: z.string(),
  }),
  outputs: jsonObject,
});

export const runHistory = z.object({
  dagRuns: z.array(runDetails),
  gridData: z.array(z.object({ name: z.string(), history: z.array(count) })),
});
export type RunHistory = z.infer<typeof runHistory>;

export const queues = z.object({
  queues: z.array(
    z.object({
      name: z.string(),
      type: z.enum(['global', 'dag-based']),
      maxConcurrency: count.optional(),
      runningCount: count,
      queuedCount: count,
      running: z.array(runSummary),
    }),
  ),
  summary: z.object({
    totalQueues: count,
    totalRunning: count,
    totalQueued: count,
    totalCapacity: count,
    utilizationPercentage: z.number(),
  }),
});
