import * as z from 'zod';
import { LANDINGS } from '../../workflow/do/do-workflow.ts';
import { strings } from './common.ts';
import { runStatusLabel } from './runs.ts';

/** The flags of `reprise do`. What is left out is worked out from the machine and the repository. */
export const doOptions = z.strictObject({
  repository: z.string().trim().min(1).describe("A directory of a git checkout on the server's machine."),
  agent: z.string().trim().min(1).optional().describe('The coding agent, such as claude or codex.'),
  bestOf: z.array(z.string().trim().min(1)).optional().describe('Agents that each try the task, in place of agent.'),
  setup: z.string().trim().optional().describe('The command that makes a fresh checkout ready; `true` for none.'),
  checks: z.array(z.string().trim().min(1)).optional().describe('The commands that must pass.'),
  critic: z.string().trim().min(1).optional().describe('A second agent, which reads the change before a person does.'),
  land: z.enum(LANDINGS).optional(),
  sandbox: z.boolean().optional().describe('false runs the agent and the checks outside a sandbox.'),
});
export type DoFields = z.infer<typeof doOptions>;

export const doStart = doOptions.extend({ task: z.string(), dagRunId: z.string().optional() });

export const backlogFields = z.object({
  each: z
    .array(z.string().min(1))
    .optional()
    .describe('Patterns of files. Each gets a run, with its text as the task.'),
  issues: z.array(z.int().min(1)).max(1000).optional().describe("Issues of the repository's forge. Each gets a run."),
  parallel: z.int().min(1).optional().describe('How many of those runs work at once; 3 by default.'),
});

export const doEach = doOptions.extend({
  ...backlogFields.shape,
  task: z
    .string()
    .optional()
    .describe('What to do with each file, in place of its text; or what to add to each issue.'),
});

export const itemRuns = z.object({
  runs: z.array(
    z.object({
      item: z.string(),
      name: z.string(),
      dagRunId: z.string(),
      title: z.string().optional(),
      statusLabel: runStatusLabel,
      alreadyExists: z.boolean().describe('The item has a run already, and nothing was started for it.'),
    }),
  ),
});
export type ItemRuns = z.infer<typeof itemRuns>;

export const doPlan = z.object({
  repository: z.string().describe("The checkout's root."),
  spec: z.string().describe('The workflow that is run.'),
  choices: z.array(z.object({ label: z.string(), value: z.string(), note: z.string().optional() })),
  doubts: z
    .array(z.object({ option: z.string(), reason: z.string() }))
    .describe('The options that must be given before it can start.'),
  uncommitted: strings.describe('Edits in the checkout, which the workspace does not have.'),
});
export type DoPlanView = z.infer<typeof doPlan>;
