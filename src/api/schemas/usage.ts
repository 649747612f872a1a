import * as z from 'zod';
import { count } from './common.ts';

export const usage = z
  .object({
    calls: count.describe('Requests to models, and launches of coding agents.'),
    inputTokens: count.nullable().describe('Cached tokens included. Null when no call reported its tokens.'),
    outputTokens: count.nullable(),
    cachedTokens: count.nullable(),
    uncounted: count.describe('The calls whose tokens are missing from these, wholly or in part.'),
    usd: z.number().nullable().describe('The sum of the costs that were reported. Null when none was.'),
    unpriced: count.describe('The calls whose cost is missing from `usd`.'),
  })
  .meta({ id: 'Usage' });

export const budget = z
  .strictObject({ tokens: z.int().positive().optional(), usd: z.number().positive().optional() })
  .meta({ id: 'Budget' });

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
