import * as z from 'zod';
import { type ChecksView, checkStatuses } from '../../run/views/checks-view.ts';
import { count } from './common.ts';

const result = z.object({
  kind: z.enum(['command', 'critic', 'rule']).describe('A `rule` is `protect`, or an objection such as a secret.'),
  name: z.string().describe("A command as it is written, a critic's provider, or what the rule is called."),
  status: z.enum(checkStatuses).describe('`accepted`: it fails, and a person has let that stand.'),
  before: z.enum(['passed', 'failed']).optional().describe("How a command came out before the step's first attempt."),
  tree: z.string().optional().describe('The tree that it judged.'),
  isStale: z.boolean().optional().describe('The files have changed since it judged them.'),
  output: z.string().optional().describe("The last 8 KiB of a command that failed, or a critic's summary."),
  findings: z.array(z.object({ file: z.string().optional(), line: count.optional(), message: z.string() })).optional(),
});

export const checks: z.ZodType<ChecksView> = z
  .object({
    step: z.string(),
    tree: z.string().optional().describe('Absent outside git.'),
    baselineTree: z.string().optional(),
    results: z.array(result),
  })
  .meta({ id: 'Checks' });
