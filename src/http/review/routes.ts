import { basename } from 'node:path';
import * as z from 'zod';
import { queryCount } from '../../api/schemas/common.ts';
import { candidateQuery } from '../../api/schemas/requests.ts';
import { fetchFiles } from '../../cluster/files/fetch-files.ts';
import { ofCandidate } from '../../services/review/candidates.ts';
import { carryComments, readChange, readHunks } from '../../services/review/read-change.ts';
import { readContent } from '../../services/review/read-content.ts';
import { findSubject, listReviews, type Subject } from '../../services/review/read-reviews.ts';
import { imageTypeOf } from '../../values/image-type.ts';
import { attachment, streamed } from '../download.ts';
import { type Call, READ } from '../route.ts';
import { rowOf, runRoutes, stateOf } from '../run-route.ts';
import { change, fileRef, hunk, lineComment, placement, review } from './schemas.ts';

const MAX_CARRIED = 1000;

const step = z.string().describe("A task's step id, or a gate's name.");
const span = z.object({
  step,
  ...candidateQuery,
  from: queryCount.default(0).describe('A round, or 0 for the start of the work.'),
  to: queryCount.describe('A later round.'),
});

async function subjectOf(
  call: Call<{ step: string; candidate?: number; to?: number; round?: number }>,
): Promise<Subject> {
  const state = await stateOf(call);
  await fetchFiles(call.engine, state, 'evidence');
  const { candidate, to, round } = call.query;
  return ofCandidate(findSubject(state, call.query.step), to ?? round ?? 0, candidate);
}

export const reviewRoutes = [
  ...runRoutes(
    'GET /reviews',
    {
      summary: 'List the tasks and gates that have opened, with their rounds',
      needs: READ,
      response: z.object({ reviews: z.array(review) }),
    },
    async (call) => ({ reviews: await listReviews(call.engine, await rowOf(call), call.actor) }),
  ),

  ...runRoutes(
    'GET /reviews/change',
    { summary: 'Compare two rounds', needs: READ, query: span, response: change },
    async (call) => readChange(await subjectOf(call), { from: call.query.from, to: call.query.to }),
  ),

  ...runRoutes(
    'GET /reviews/hunks',
    {
      summary: 'Compare one file between two rounds',
      needs: READ,
      query: span.extend(fileRef.shape),
      response: z.object({ hunks: z.array(hunk).readonly() }),
    },
    async (call) => ({ hunks: await readHunks(await subjectOf(call), call.query, call.query) }),
  ),

  ...runRoutes(
    'GET /reviews/content',
    {
      summary: 'Download a file as it was in a round',
      needs: READ,
      query: fileRef.extend({
        step,
        ...candidateQuery,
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
    'POST /reviews/carry',
    {
      summary: 'Find the lines of one round in a later one',
      needs: READ,
      query: span,
      body: z.object({ comments: z.array(lineComment).max(MAX_CARRIED) }),
      response: z.object({ placements: z.array(placement.nullable()) }),
    },
    async (call) => ({ placements: await carryComments(await subjectOf(call), call.query, call.body.comments) }),
  ),
];
