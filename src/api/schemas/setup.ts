import * as z from 'zod';
import { strings } from './common.ts';
import { doOptions } from './do.ts';

export const skill = z.boolean().optional().describe('For init: also write a guide for coding agents.');

export const initRequest = doOptions.extend({ skill });

export const initialised = z.object({
  repository: z.string().describe("The checkout's root, from which the paths count."),
  files: z.array(z.object({ path: z.string(), isWritten: z.boolean().describe('If not, it was there already.') })),
  notes: strings.describe('What is left to do, in sentences.'),
});
export type InitialisedView = z.infer<typeof initialised>;

export const diagnoses = z.object({
  checks: z.array(
    z.object({
      name: z.string(),
      status: z.enum(['ok', 'warning', 'problem']),
      message: z.string().describe('What was found and, unless it is fine, how to mend it.'),
    }),
  ),
});
export type Diagnoses = z.infer<typeof diagnoses>;
