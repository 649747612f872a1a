import * as z from 'zod';
import { count, textMap, time } from './common.ts';

const run = z.object({
  name: z.string(),
  dagRunId: z.string(),
  root: z.object({ name: z.string(), dagRunId: z.string() }).optional().describe('Of a child run.'),
});
export type WorkerRun = z.infer<typeof run>;

const worker = z.object({
  id: z.string(),
  host: z.string(),
  filesystem: z.string(),
  labels: textMap,
  startedAt: time,
  maxActiveRuns: count,
  draining: z.boolean().describe('It has been told to stop, and takes no more runs.'),
  runs: z.array(run),
});
export type Worker = z.infer<typeof worker>;

const stranded = run.extend({
  message: z.string(),
  filesystem: z.string().optional().describe('The one that it waits for, if it has files.'),
});
export type StrandedRun = z.infer<typeof stranded>;

export const workerList = z.object({
  shared: z.boolean().describe('Whether the store is one that workers can join.'),
  workers: z.array(worker),
  stranded: z.array(stranded).describe('The oldest runs that none of them may take.'),
});
export type WorkerList = z.infer<typeof workerList>;
