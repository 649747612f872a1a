import { basename } from 'node:path';
import * as z from 'zod';
import { fetchFiles } from '../../engine/logs/fetch-files.ts';
import { imageTypeOf } from '../../engine/review/file-kinds.ts';
import { carryComments, readChange, readHunks } from '../../engine/review/read-change.ts';
import { readContent } from '../../engine/review/read-content.ts';
import { findSubject, listReviews, type Subject } from '../../engine/review/read-reviews.ts';
import { attachment, streamed } from '../download.ts';
import { type Call, READ } from '../route.ts';
import { rowOf, runRoutes, stateOf } from '../run-route.ts';
import { queryCount } from '../schemas/common.ts';
import { change, fileRef, hunk, lineComment, placement, review } from './schemas.ts';

const MAX_CARRIED = 1000;

const read = { method: 'get', needs: READ } as const;
const step = z.string().describe("A task's step id, or a gate's name.");
const span = z.object({
  step,
  from: queryCount.default(0).describe('A round, or 0 for the start of the work.'),
  to: queryCount.describe('A later round.'),
});

async function subjectOf(call: Call<{ step: string }>): Promise<Subject> {
  const state = await stateOf(call);
  await fetchFiles(call.engine, state, 'evidence');
  return findSubject(state, call.query.step);
}

export const reviewRoutes = [
  ...runRoutes(
    {
      ...read,
      path: '/reviews',
      summary: 'List the tasks and gates that have opened, with their rounds',
      response: z.object({ reviews: z.array(review) }),
    },
    async (call) => ({ reviews: await listReviews(call.engine, await rowOf(call), call.actor) }),
  ),

  ...runRoutes(
    { ...read, path: '/reviews/change', summary: 'Compare two rounds', query: span, response: change },
    async (call) => readChange(await subjectOf(call), { from: call.query.from, to: call.query.to }),
  ),

  ...runRoutes(
    {
      ...read,
      path: '/reviews/hunks',
      summary: 'Compare one file between two rounds',
      query: span.extend(fileRef.shape),
      response: z.object({ hunks: z.array(hunk).readonly() }),
    },
    async (call) => ({ hunks: await readHunks(await subjectOf(call), call.query, call.query) }),
  ),

  ...runRoutes(
    {
      ...read,
      path: '/reviews/content',
      summary: 'Download a file as it was in a round',
      query: fileRef.extend({
        step,
        round: queryCount,
        tail: queryCount.optional().describe('Only this many bytes at the end of a listed file.'),
      }),
      produces: 'application/octet-stream',
    },
    async (call) => {
      const { round, path, tail } = call.query;
      const { size, bytes } = await readContent(await subjectOf(call), round, call.query, tail);
      return streamed(call.c, bytes, attachment(basename(path), imageTypeOf(path) ?? 'application/octet-stream', size));
    },
  ),

  ...runRoutes(
    {
      method: 'post',
      needs: READ,
      path: '/reviews/carry',
      summary: 'Find the lines of one round in a later one',
      query: span,
      body: z.object({ comments: z.array(lineComment).max(MAX_CARRIED) }),
      response: z.object({ placements: z.array(placement.nullable()) }),
    },
    async (call) => ({ placements: await carryComments(await subjectOf(call), call.query, call.body.comments) }),
  ),
];
