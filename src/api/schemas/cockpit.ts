import * as z from 'zod';
import { count, time } from './common.ts';
import { openTask, runStatusLabel, runSummary } from './runs.ts';

const reviewItem = z
  .object({
    run: runSummary.describe('The root run.'),
    subDAGRunId: z.string().optional().describe('Set when it is a child run that waits.'),
    subDAGName: z.string().optional(),
    task: openTask,
  })
  .meta({ id: 'ReviewItem' });
export type ReviewItem = z.infer<typeof reviewItem>;

const column = z.object({ runs: z.array(runSummary), hasMore: z.boolean() });
export type CockpitColumn = z.infer<typeof column>;

export const cockpit = z.object({
  queued: column,
  running: column,
  review: z.array(reviewItem).describe('Every open task and approval of any age, the longest wait first.'),
  lostLogins: z.array(runSummary).describe('The runs that wait for a person to log a coding agent in.'),
  done: column.describe('Succeeded, wholly or partly. The latest to end comes first.'),
  failed: column.describe('Failed, aborted or rejected. The latest to end comes first.'),
  schedulerRunning: z.boolean(),
  now: time,
});
export type Cockpit = z.infer<typeof cockpit>;

/** The data of a `run` event of `GET /events`. */
const runChanged = z.object({
  name: z.string(),
  dagRunId: z.string(),
  seq: count,
  statusLabel: runStatusLabel.optional().describe('Absent when the run has been deleted.'),
  interrupted: z.boolean(),
});
export type RunChanged = z.infer<typeof runChanged>;

/** The data of a `journal` event of `GET R/events`. Its other fields depend on its type. */
const journalEvent = z.looseObject({ seq: count, type: z.string(), at: count, node: z.string().optional() });
export type JournalEvent = z.infer<typeof journalEvent>;
