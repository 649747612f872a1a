import * as z from 'zod';
import { count, jsonObject, strings, time } from './common.ts';
import { runDetails, runSummary } from './runs.ts';
import { condition, paramDef, step } from './steps.ts';

export const problem = z
  .object({
    file: z.string(),
    inSpec: z.boolean().describe('False when the fault is in another file, such as the base config.'),
    line: count.describe('From 1, like `column`.'),
    column: count,
    field: z.string(),
    message: z.string(),
  })
  .meta({ id: 'Problem' });
export type Problem = z.infer<typeof problem>;

const dagSummary = z
  .object({
    name: z.string(),
    description: z.string().optional(),
    group: z.string().optional(),
    labels: strings,
    tags: strings,
    queue: z.string().optional(),
    params: strings,
    defaultParams: z.string(),
    schedule: z.array(
      z.object({ kind: z.enum(['cron', 'at']), expression: z.string().optional(), at: z.string().optional() }),
    ),
  })
  .meta({ id: 'DagSummary' });
export type DagSummary = z.infer<typeof dagSummary>;

const dagDetails = dagSummary
  .extend({
    type: z.enum(['graph', 'agent']),
    steps: z.array(step),
    handlerOn: z.record(z.string(), step),
    env: strings,
    preconditions: z.array(condition),
    paramDefs: z.array(paramDef),
    paramSchema: jsonObject.optional(),
    runConfig: z.object({ disableParamEdit: z.boolean(), disableRunIdEdit: z.boolean() }),
    tasks: z.array(z.object({ name: z.string(), description: z.string() })),
    artifacts: z.object({ enabled: z.boolean(), dir: z.string().optional() }),
    maxActiveSteps: count,
    histRetentionDays: count.optional(),
    histRetentionRuns: count.optional(),
    nextRun: time.optional(),
  })
  .meta({ id: 'DagDetails' });
export type DagDetails = z.infer<typeof dagDetails>;

const NEVER_RUN = 'For a workflow that has never run, its `dagRunId` is empty.';

const repository = z.string().optional().describe("For a repository's workflow: its main checkout.");

const scheduleProblem = z.string().optional().describe('Why no run will be made at `nextRun`, as things stand.');

const dagListItem = z.object({
  fileName: z.string(),
  repository,
  dag: dagSummary,
  latestDAGRun: runSummary.describe(NEVER_RUN),
  suspended: z.boolean(),
  errors: strings,
  nextRun: time.optional(),
  scheduleProblem,
});
export type DagListItem = z.infer<typeof dagListItem>;

export const dagList = z.object({
  dags: z.array(dagListItem),
  errors: strings,
  namesakes: strings.describe('The files that are left out because their workflows share a name.'),
  pagination: z.object({
    totalRecords: count,
    currentPage: count,
    totalPages: count,
    nextPage: count,
    prevPage: count,
  }),
});
export type DagList = z.infer<typeof dagList>;

const version = z.string().describe("Names the file's content.");

export const dagPage = z.object({
  fileName: z.string().describe('Without its extension.'),
  repository,
  dag: dagDetails.optional(),
  latestDAGRun: z.union([runDetails, runSummary]).describe(NEVER_RUN),
  suspended: z.boolean(),
  scheduleProblem,
  localDags: z.array(z.object({ name: z.string(), dag: dagDetails, errors: strings })),
  errors: strings,
  spec: z.string(),
  version,
});
export type DagPage = z.infer<typeof dagPage>;

const findings = {
  errors: strings,
  problems: z.array(problem).describe('The errors, with their places.'),
  warnings: z.array(problem).describe('All that `reprise validate` warns of.'),
  valueReferenceNotices: z.array(
    z.object({ message: z.string(), fieldPath: z.string(), token: z.string(), line: count, column: count }),
  ),
  dag: dagDetails.optional(),
};

export const dagSpec = z.object({ spec: z.string(), version, ...findings });
export type DagSpec = z.infer<typeof dagSpec>;

export const validation = z.object({ valid: z.boolean(), ...findings });
export type Validation = z.infer<typeof validation>;

export const saveRequest = z.object({
  spec: z.string(),
  version: version
    .optional()
    .describe('The version that was edited. If the file has changed since, the answer is 409.'),
});

export const saveResult = z.object({
  saved: z.boolean().describe('A spec with errors is not saved.'),
  version,
  errors: strings,
  problems: findings.problems,
});
export type SaveResult = z.infer<typeof saveResult>;

export const belongings = z.object({
  name: z.string().describe('The name that its runs have.'),
  setsOwnName: z.boolean().describe("Its text has a `name`, so its runs' name does not change with the file's."),
  hasWebhook: z.boolean(),
  hasRules: z.boolean().describe('Stored notification rules.'),
  hasConfigRules: z.boolean().describe('Rules of config.yaml that name its file.'),
  hasRuns: z.boolean(),
  unfinishedRuns: count,
});
export type Belongings = z.infer<typeof belongings>;

export const slotHistory = z.object({
  slots: z
    .array(
      z.object({
        at: time,
        kind: z.enum(['start', 'once', 'stop', 'restart']),
        outcome: z.enum(['started', 'caught-up', 'stopped', 'restarted', 'skipped']),
        dagRunId: z.string().optional(),
        reason: z.string().optional().describe('Why it was skipped.'),
      }),
    )
    .describe('Newest first.'),
});
export type SlotHistory = z.infer<typeof slotHistory>;
