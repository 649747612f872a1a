import * as z from 'zod';
import { count, strings } from './common.ts';

const landedChecks = z
  .object({ base: z.string().describe("The commit's parent."), passed: strings, accepted: strings })
  .describe('The command checks at the landing. Absent if the approved files landed as the review showed them.');

export const gitWorkspace = z
  .object({
    repo: z.string().describe('A path on the server, or a URL.'),
    baseName: z.string().describe('The base as the user would write it, such as `origin/main`.'),
    base: z.string().describe('The commit that the change counts from.'),
    tree: z.string().describe('The latest snapshot.'),
    branch: z.string(),
    branchState: z
      .enum(['held', 'taken', 'removed'])
      .describe("`held`: it has the run's work. `taken`: somebody has checked it out or moved it."),
    forkedFrom: z.object({ id: z.string(), round: count }).optional().describe('A run of the same name.'),
    landed: z.object({ commit: z.string(), onto: z.string(), checked: landedChecks.optional() }).optional(),
    pullRequest: z.object({ number: count, url: z.string(), state: z.enum(['open', 'merged', 'closed']) }).optional(),
  })
  .meta({ id: 'GitWorkspace' });

export const forkRequest = z.object({
  round: z.int().min(1),
  stepName: z.string().optional().describe('Needed only if several steps have such a round.'),
  dagRunId: z.string().optional().describe("The new run's id."),
});

export const openedWorkspace = z.object({ path: z.string().describe('A path on the server.'), notices: strings });
export type OpenedWorkspace = z.infer<typeof openedWorkspace>;
