import * as z from 'zod';
import { count, time } from './common.ts';

export const usage = z
  .object({
    calls: count.describe('Requests to models, and launches of coding agents.'),
    inputTokens: count.nullable().describe('Cached tokens included. Null when no call reported its tokens.'),
    outputTokens: count.nullable(),
    cachedTokens: count.nullable(),
    uncounted: count.describe('The calls whose tokens are missing from these, wholly or in part.'),
    usd: z.number().nullable().describe('The sum of the costs that were reported or estimated. Null when none was.'),
    unpriced: count.describe('The calls whose cost is missing from `usd`.'),
    estimated: count.optional().describe('The calls whose cost is an estimate from a price list.'),
  })
  .meta({ id: 'Usage' });

export const budget = z
  .strictObject({ tokens: z.int().positive().optional(), usd: z.number().positive().optional() })
  .meta({ id: 'Budget' });

export const spending = z
  .object({
    since: time,
    usage: usage.optional().describe('Agents that still work are included. Absent when nothing was called.'),
    usdPerDay: z.number().optional().describe('`budget.usd_per_day`, which holds over any 24 hours.'),
    groups: z
      .array(z.object({ dagName: z.string(), agent: z.string().optional(), model: z.string().optional(), usage }))
      .describe('By the root workflow, the coding agent and the model. The dearest comes first.'),
  })
  .meta({ id: 'Spending' });
export type Spending = z.infer<typeof spending>;

export const fileChanges = z
  .object({
    count,
    files: z
      .array(
        z.object({
          path: z.string(),
          change: z.enum(['added', 'modified', 'deleted', 'renamed']),
          previousPath: z.string().optional(),
        }),
      )
      .readonly()
      .describe('The first 200.'),
  })
  .meta({ id: 'FileChanges' });
