import * as z from 'zod';
import { count, queryCount, queryToggle } from './common.ts';

export const logChoice = z.object({
  stream: z.enum(['stdout', 'stderr', 'activity']).default('stdout').describe('Only a coding agent has `activity`.'),
  attempt: queryCount
    .min(1)
    .optional()
    .describe("One attempt's output. By default, all since the step was last reset."),
});

const lineCount = queryCount.min(1).max(10_000);

export const windowQuery = logChoice.extend({
  tail: lineCount.optional(),
  head: lineCount.optional(),
  offset: queryCount.min(1).optional().describe('The first line, from 1.'),
  limit: lineCount.default(1000),
});

export const logWindow = z.object({
  content: z.string(),
  lineCount: count,
  totalLines: count,
  hasMore: z.boolean(),
  isEstimate: z.boolean(),
});
export type LogWindow = z.infer<typeof logWindow>;

export const bytesQuery = logChoice.extend({
  from: queryCount.optional().describe('Reads forward from this offset.'),
  before: queryCount.optional().describe('Reads back from this offset. With neither, reads the end of the log.'),
  align: queryToggle.default(false).describe('`from` may be inside a line: begin with the next whole one.'),
  length: queryCount.min(16).max(1_048_576).default(65_536),
});

export const logBytes = z.object({
  content: z.string().describe('Whole lines, except for a line longer than `length` and an unfinished last one.'),
  start: count,
  end: count.describe('Pass it as `from` to read on.'),
  size: count,
  live: z.boolean().describe('The log may still grow.'),
});
export type LogBytes = z.infer<typeof logBytes>;

export const searchQuery = logChoice.extend({
  q: z.string().min(1).max(1000).describe('Plain text, which is matched with escape sequences left out.'),
  from: queryCount.default(0),
  limit: queryCount.min(1).max(1000).default(100),
  caseSensitive: queryToggle.default(false),
});

export const logMatches = z.object({
  matches: z.array(
    z.object({
      offset: count.describe('Where the line starts; over 1,000 bytes into a line, where the match does.'),
      text: z.string().describe('The line as it is shown, or the part of a long one around the match.'),
    }),
  ),
  next: count.optional().describe('The search stopped early. Pass this as `from` to go on.'),
  end: count.describe('Pass it as `from` once the log has grown. Matches from here on are then given again.'),
  size: count,
});
export type LogMatches = z.infer<typeof logMatches>;
