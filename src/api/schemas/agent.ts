import * as z from 'zod';
import { count, time } from './common.ts';
import { stepStatusLabel } from './nodes.ts';

export const agentTask = z
  .object({
    name: z.string(),
    description: z.string(),
    status: z.enum(['open', 'completed', 'skipped', 'failed']),
    reason: z.string().optional(),
  })
  .meta({ id: 'AgentTask' });
export type AgentTask = z.infer<typeof agentTask>;

export const agentEvent = z
  .object({
    turn: count,
    kind: z.enum(['action', 'task_status', 'ask_user', 'rejected', 'stalled']),
    toolCallId: z.string().optional(),
    name: z.string().optional(),
    status: z.string().optional(),
    attempt: count.optional(),
    reason: z.string().optional(),
    startedAt: time.optional(),
    finishedAt: time.optional(),
    childDagRunId: z.string().optional(),
    childDagName: z.string().optional(),
    stepAttempt: count.optional().describe("The last of its step's attempts that an action made."),
    childCount: count.optional().describe('How many child runs that attempt called. `childDagRunId` is the first.'),
    isChildRetried: z.boolean().optional().describe('A later attempt has taken one of them up again.'),
  })
  .meta({ id: 'AgentEvent' });
export type AgentEvent = z.infer<typeof agentEvent>;

const chatMessage = z
  .object({
    role: z.enum(['system', 'user', 'assistant', 'tool']),
    content: z.string(),
    toolCallId: z.string().optional(),
    toolCalls: z.array(z.object({ id: z.string(), name: z.string(), arguments: z.string() })).optional(),
    metadata: z
      .object({
        provider: z.string().optional(),
        model: z.string().optional(),
        promptTokens: count.optional(),
        completionTokens: count.optional(),
        totalTokens: count.optional(),
        cachedTokens: count.optional(),
      })
      .optional(),
  })
  .meta({ id: 'ChatMessage' });
export type ChatMessage = z.infer<typeof chatMessage>;

export const stepMessages = z.object({
  messages: z.array(chatMessage),
  stepStatus: count,
  stepStatusLabel,
  interrupted: z.boolean(),
  hasMore: z.boolean().describe('The step is still running.'),
});
export type StepMessages = z.infer<typeof stepMessages>;
