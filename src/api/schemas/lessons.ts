import * as z from 'zod';
import { strings } from './common.ts';

const lesson = z.strictObject({
  text: z.string(),
  paths: strings.optional().describe("The files, directories or globs that it is about, from the repository's root."),
});

export const remember = z.array(lesson).optional().describe('Lessons to keep in `.reprise/lessons/`, in a workspace.');

export const lessonChoice = z.object({
  given: z.array(lesson.extend({ file: z.string() })),
  leftOut: z.array(z.object({ file: z.string(), reason: z.string() })),
});
