import * as z from 'zod';
import { checks } from '../../api/schemas/checks.ts';
import { count, jsonObject, strings, time } from '../../api/schemas/common.ts';
import { lessonChoice } from '../../api/schemas/lessons.ts';
import { toldMessage } from '../../api/schemas/messages.ts';
import { form } from '../../api/schemas/steps.ts';
import { usage } from '../../api/schemas/usage.ts';
import { gitWorkspace } from '../../api/schemas/workspace.ts';
import type { Change, Placement } from '../../services/review/change.ts';
import type { LineComment } from '../../services/review/comments/line-comments.ts';
import type { Review } from '../../services/review/review.ts';
import type { JsonObject } from '../../values/json.ts';
import type { Hunk } from '../../workspace/diff/hunks.ts';

export const lineComment: z.ZodType<LineComment> = z
  .object({
    path: z.string(),
    line: count,
    quote: strings.min(1),
    removed: z.boolean().optional().describe('The lines were taken out, and are numbered as they were before.'),
    text: z.string(),
  })
  .meta({ id: 'LineComment' });

const round = z.object({
  number: count,
  iteration: count,
  openedAt: time,
  prompt: z.string(),
  checks: z.array(checks).describe('Of the steps under review, on the files that it shows.'),
  candidates: z
    .array(
      z.object({
        number: count,
        name: z.string(),
        step: z.string().describe('The step whose logs are its own.'),
        tree: z.string(),
        error: z.string().optional().describe('Why it did not pass. It can then be pushed back, but not approved.'),
        isChosen: z.boolean(),
        checks: z.array(checks),
        durationMs: count,
        usage: usage.optional(),
      }),
    )
    .optional()
    .describe('Those of `best_of`. A decision names one as `candidate`, and so does a request for its files.'),
  hasCode: z.boolean().describe('A working tree was recorded.'),
  outdated: z.string().optional().describe('Why an approval of the round no longer holds, or could not be given.'),
  outdatedBy: z
    .enum(['returned', 'hook'])
    .optional()
    .describe('The landing sent the work back, or its hook changed files.'),
  basedOn: count.describe('The earlier round whose files it went on from, or 0.'),
  compareFrom: count.describe('The round to compare it with for the caller, or 0 for the start of the work.'),
  notes: strings.describe('How it came about, in sentences, where that was not by an ordinary push-back.'),
  noFilesChanged: z.boolean().describe('It is known that no file differs from the round `basedOn`.'),
  usage: usage.optional().describe('Of the work that led up to it.'),
  denials: z
    .array(z.object({ step: z.string(), denial: z.string() }))
    .describe('What coding agents were not permitted to do.'),
  told: z.array(toldMessage).describe('What people told coding agents since the round before.'),
  lessons: lessonChoice.describe("What the run's agents and critics had been given by then, and what they had not."),
  commands: z
    .array(z.object({ step: z.string(), command: z.string() }))
    .describe('The shell commands that coding agents ran: the first 200 of each launch, each cut to 300 characters.'),
  unlistedCommands: count,
  refusedHosts: z
    .array(z.object({ step: z.string(), host: z.string(), allow: z.string() }))
    .describe('What the sandbox kept a step from reaching, with the line of a workflow that would allow it.'),
  idleSteps: strings.describe('The coding-agent steps that changed no file.'),
  commits: z
    .array(z.object({ checkout: z.string(), hash: z.string(), author: z.string(), subject: z.string() }))
    .describe('Those made since the first agent began, newest first; at most 100 for each checkout.'),
  isComplete: z.boolean().describe('The evidence covers every file that the agents may have changed.'),
  problems: strings,
  warnings: strings.describe('What to know before trusting the evidence, in sentences. The problems are among them.'),
  decision: z
    .object({
      kind: z.enum(['completed', 'pushed-back', 'rejected']),
      by: z.string(),
      at: time,
      input: jsonObject.describe('Without the line comments.') as z.ZodType<JsonObject>,
      comments: z.array(lineComment),
      fromRound: count.optional().describe('The round whose files a push-back put back.'),
    })
    .optional(),
});

export const review: z.ZodType<Review> = z
  .object({
    kind: z.enum(['task', 'approval', 'question']),
    step: z.string().describe('What the decision routes and the other review routes take.'),
    title: z.string(),
    child: z.object({ name: z.string(), id: z.string() }).optional(),
    state: z.enum(['open', 'reworking', 'closed']),
    expiresAt: time.optional(),
    form: form.optional(),
    pushBack: z
      .object({
        rewindTo: z.string(),
        form: form.optional(),
        textField: z.string().optional().describe('The field that line comments go in.'),
        maxBytes: count,
      })
      .optional(),
    gitWorkspace: gitWorkspace.optional(),
    rounds: z.array(round),
    lastReviewed: count.optional().describe('The last round before the latest that the caller decided.'),
    limitsReached: z.array(z.object({ step: z.string(), attempts: count })),
  })
  .meta({ id: 'Review' });

export const fileRef = z.object({
  origin: z
    .enum(['tree', 'earlier', 'artifact', 'patch'])
    .describe('`earlier`: an edit from before the first agent began.'),
  source: z.string().default('').describe("The checkout's root, or the patch's path."),
  path: z.string(),
});

export const hunk: z.ZodType<Hunk> = z
  .object({ oldStart: count, newStart: count, heading: z.string().optional(), lines: strings })
  .meta({ id: 'Hunk' });

const place = z.object({ line: count.optional(), isChanged: z.boolean() });

export const placement: z.ZodType<Placement> = z.object({ file: fileRef, place });

const file = fileRef.extend({
  cited: z.string().describe('What a line comment calls it.'),
  previousPath: z.string().optional(),
  change: z.enum(['added', 'modified', 'deleted', 'renamed', 'unchanged', 'missing']),
  isEdited: z.boolean().optional().describe('It was renamed, and its bytes changed too.'),
  format: z.enum(['text', 'markdown', 'log', 'image', 'binary']),
  hash: z.string().describe('Changes whenever the file does.'),
  size: count.optional(),
  added: count,
  removed: count,
  role: z.enum(['lock', 'generated', 'test']).optional(),
  remark: z.string().optional(),
  hunks: z.array(hunk).optional().describe('Absent when they have to be asked for by file.'),
  comments: z.array(z.object({ round: count, index: count, by: z.string(), comment: lineComment, place })),
});

export const change: z.ZodType<Change> = z
  .object({ from: count, to: count, files: z.array(file), problems: strings })
  .meta({ id: 'Change' });
