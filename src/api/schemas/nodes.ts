import * as z from 'zod';
import { stepStatuses } from '../../run/status.ts';
import { attemptStatuses } from '../../run/views/attempts.ts';
import { checks } from './checks.ts';
import { count, jsonObject, strings, textMap, time } from './common.ts';
import { toldMessage } from './messages.ts';
import { step } from './steps.ts';
import { fileChanges, usage } from './usage.ts';

export const stepStatusLabel = z.enum(stepStatuses);

export const attempt = z
  .object({
    number: count.describe('From 1, over all rounds and retries. The log routes take it as `attempt`.'),
    iteration: count.describe('The push-backs before it.'),
    repeatIndex: count,
    startedAt: time,
    finishedAt: time,
    durationMs: count.optional(),
    outcome: z
      .enum(['succeeded', 'partially_succeeded', 'skipped', 'failed', 'timed-out', 'aborted', 'waiting'])
      .optional()
      .describe('Absent while it runs.'),
    statusLabel: z.enum(attemptStatuses).describe("Its outcome, with what its loop's test made of it."),
    exitCode: count.optional(),
    error: z.string().optional(),
    check: z
      .object({
        command: z.string(),
        passed: z.boolean().describe('The loop asked for no further attempt.'),
        error: z.string().optional(),
        output: z.string().optional().describe("The last 8 KiB. All of it is in the attempt's stderr log."),
      })
      .optional()
      .describe(
        "The condition of the step's `repeat_policy`, as it came out after this attempt. Under `checks`, the one that failed.",
      ),
    checks: checks.optional().describe('How each of the `checks` came out after this attempt.'),
    usage: usage.optional(),
    denials: strings.readonly().optional().describe('What coding agents were not permitted to do.'),
    changes: fileChanges.optional().describe('Of a coding agent in a git checkout.'),
    hasMessages: z.boolean().optional(),
  })
  .meta({ id: 'Attempt' });
export type Attempt = z.infer<typeof attempt>;

export const round = z
  .object({
    number: count.describe('From 1. Decisions take it as `expectedRound`.'),
    iteration: count.describe('Decisions take it as `expectedIteration`.'),
    openedAt: time,
    prompt: z.string().describe('With its references resolved.'),
    artifacts: strings,
    checks: z.array(checks).optional(),
    isOpen: z.boolean(),
    usage: usage.optional().describe('Of the work that led up to it.'),
    decision: z
      .object({
        kind: z.enum(['completed', 'pushed-back', 'rejected']),
        by: z.string(),
        byId: z.string(),
        at: time,
        input: jsonObject,
        fromRound: count.optional().describe('The round whose files a push-back put back.'),
      })
      .optional(),
    outdated: z.string().optional().describe('Why an approval of the round no longer holds, or could not be given.'),
  })
  .meta({ id: 'Round' });
export type Round = z.infer<typeof round>;

export const subRun = z
  .object({ dagRunId: z.string(), dagName: z.string(), params: z.string() })
  .meta({ id: 'SubRun' });
export type SubRun = z.infer<typeof subRun>;

const loopItem = z.object({
  index: count,
  key: z.string(),
  nodeIds: strings.describe("Its nodes among the run's `loopNodes`. Empty until the item starts."),
});

export const attemptContents = z.object({
  subRuns: z.array(
    subRun.extend({ carriedOnBy: count.optional().describe('A later attempt that took the same child up again.') }),
  ),
  items: z.array(
    loopItem.omit({ nodeIds: true }).extend({
      steps: z.array(
        z.object({
          name: z.string(),
          nodeId: z.string().optional().describe('Step routes take it, also after the loop has started afresh.'),
          statusLabel: z.enum([...stepStatuses, ...attemptStatuses]).describe("As of the loop's attempt."),
          attempt: count.optional().describe('Its own attempt at that time, if it has had another since.'),
        }),
      ),
    }),
  ),
});
export type AttemptContents = z.infer<typeof attemptContents>;

export const node = z
  .object({
    nodeId: z.string().describe("The step's name; in a loop body, `loop[2]/name`. Step routes take it, URL-encoded."),
    step,
    dependsOn: strings.describe('Node ids.'),
    status: count,
    statusLabel: stepStatusLabel,
    interrupted: z
      .boolean()
      .describe("It was under way when its run's process died. Its command may have ended since."),
    startedAt: time,
    finishedAt: time,
    durationMs: count.optional(),
    stdout: z.string().describe('A path on the server.'),
    stderr: z.string(),
    retryCount: count,
    doneCount: count,
    error: z.string().optional(),
    pausedUntil: time.optional().describe('When its next retry or repeat is due.'),
    resumesAt: time.optional().describe('When it goes on, if it or its child run waits for a usage limit.'),
    resumeReason: z.string().optional().describe('The usage limit that it waits for, or what its pull request does.'),
    pullRequestUrl: z.string().optional().describe('Present while it waits for this pull request.'),
    lostLogin: z.string().optional().describe('Says which coding agent is not logged in. Log in, then retry the run.'),
    lastActivityAt: time.optional().describe('When its coding agent last did anything, while one is at work.'),
    shortfall: z.string().optional().describe('What fell short in its loop items or child runs.'),
    limitReached: z.boolean().describe('Its repeat used up its limit, and the check had not passed.'),
    outputs: jsonObject.optional(),
    usage: usage.optional().describe('Over all of its attempts, its loop body and its children.'),
    told: z.array(toldMessage).optional().describe('What people have told its coding agent.'),
    messageArrival: z
      .string()
      .optional()
      .describe("While a coding agent's step is under way: how a message would reach it."),
    checks: checks.optional().describe('How its `checks` came out last.'),
    attempts: z.array(attempt),
    rounds: z.array(round),
    loopItems: z.array(loopItem).optional(),
    subRuns: z.array(subRun).optional(),
    subRunsRepeated: z.array(subRun).optional().describe('The child runs of earlier attempts.'),
    hasMessages: z.boolean().optional(),
    humanTaskCompletedBy: z.string().optional(),
    humanTaskCompletedById: z.string().optional(),
    approvedAt: time.optional(),
    approvedBy: z.string().optional(),
    approvedById: z.string().optional(),
    approvalInputs: jsonObject.optional(),
    rejectedAt: time.optional(),
    rejectedBy: z.string().optional(),
    rejectedById: z.string().optional(),
    rejectionReason: z.string().optional(),
    approvalIteration: count.optional(),
    pushBackInputs: textMap.optional(),
    pushBackHistory: z
      .array(z.object({ iteration: count, by: z.string(), byId: z.string().optional(), at: time, inputs: textMap }))
      .optional(),
  })
  .meta({ id: 'Node' });
export type Node = z.infer<typeof node>;
