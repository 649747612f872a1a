import * as z from 'zod';
import { fetchFiles } from '../../cluster/files/fetch-files.ts';
import { attemptMark } from '../../run/decisions.ts';
import { commitsOf } from '../../run/evidence.ts';
import { basedOn, roundNotes } from '../../run/views/round-history.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import { findNode } from '../../services/logs/find-log.ts';
import { readRange } from '../../services/logs/read-range.ts';
import { ofCandidate } from '../../services/review/candidates.ts';
import type { ReviewFile } from '../../services/review/change.ts';
import { readDiffPage } from '../../services/review/diff-text.ts';
import { formatOf } from '../../services/review/files/file-kinds.ts';
import { contentBytes, refOf } from '../../services/review/read-content.ts';
import { reviewOf, roundOf, type Subject } from '../../services/review/read-reviews.ts';
import { roundWarnings } from '../../services/review/warnings.ts';
import { readRun } from '../../services/runs/read-runs.ts';
import { Refusal } from '../../values/failure.ts';
import { imageTypeOf } from '../../values/image-type.ts';
import { readsAsText } from '../../workspace/diff/file-text.ts';
import { runAt } from '../find.ts';
import type { Fields } from '../tool.ts';
import { type ResourceAddress, uriOf } from '../uris.ts';
import { BadQuery, parseQuery, whole } from './query.ts';
import { resourceAddress, unlessEmpty } from './run-view.ts';
import type { ReadResult, Target } from './target.ts';

/** The default is a page that clients hand to their model whole. */
const pageSize = whole(100, 500_000).default(24_000);
const MAX_IMAGE_BYTES = 3 * 2 ** 20;
const SHOWN_IMAGES = ['image/png', 'image/jpeg', 'image/gif', 'image/webp'];
const SNIFFED_BYTES = 8000;

const diffQuery = z.object({
  from: whole(0).optional(),
  to: whole(1).optional(),
  candidate: whole(1).optional(),
  path: z.string().optional(),
  limit: pageSize,
  cursor: z
    .string()
    .regex(/^\d{1,9}(\.\d{1,9}){3}$/, 'expected the nextCursor of an earlier page')
    .optional(),
});

const evidenceQuery = z.object({
  path: z.string(),
  round: whole(0).optional(),
  candidate: whole(1).optional(),
  offset: whole(0).optional(),
  limit: pageSize,
});

const ofStep = { required: ['name', 'dagRunId', 'stepName'], optional: ['subRunId', 'query'], isSingle: true } as const;

export const review: Target = {
  ...ofStep,
  optional: ['subRunId'],
  async read(engine, input): Promise<ReadResult> {
    const subject = await subjectAt(engine, input);
    const { state, node } = subject;
    const uri = (target: string, query: Record<string, string>): string =>
      uriOf({ ...resourceAddress(state.origin, target, node.id), query: String(new URLSearchParams(query)) });
    const { step: _, title, rounds, ...rest } = await reviewOf(engine, subject);
    const withEvidence = rounds.map((round) => ({
      ...round,
      candidates: round.candidates?.map((each) => ({
        ...each,
        diffUri: uri('diff', { to: String(round.number), candidate: String(each.number) }),
      })),
      diffUri: uri('diff', { to: String(round.number) }),
      evidence: roundOf(subject, round.number).evidence.files.map(({ path, size, blob, problem }) =>
        blob
          ? { path, size, uri: uri('evidence', { path, round: String(round.number) }) }
          : { path, problem: problem ?? 'there was no such file' },
      ),
    }));
    return { data: { stepName: title, attemptId: attemptMark(state), ...rest, rounds: withEvidence } };
  },
};

export const diff: Target = {
  ...ofStep,
  async read(engine, input): Promise<ReadResult> {
    const { cursor, path, limit, ...asked } = parseQuery(diffQuery, input.query);
    const task = await subjectAt(engine, input);
    const last = asked.to ?? task.node.rounds.length;
    // The cursor holds the rounds, so that one that opens between two pages does not change the diff.
    const [from = asked.from ?? basedOn(task.node, last), to = last, file = 0, offset = 0] =
      cursor?.split('.').map(Number) ?? [];
    if ((asked.from ?? from) !== from || (asked.to ?? to) !== to) throw new BadQuery('The cursor is for other rounds.');
    const subject = ofCandidate(task, to, asked.candidate);
    const page = await readDiffPage(subject, { from, to, path, limit, start: { file, offset } });
    const own = page.files.filter(({ origin }) => origin !== 'earlier');
    const total = (side: 'added' | 'removed'): number => own.reduce((sum, each) => sum + each[side], 0);
    const data = {
      from,
      to,
      totals: { files: own.length, added: total('added'), removed: total('removed') },
      problems: unlessEmpty([...(roundOf(subject, to).evidence.problems ?? []), ...page.problems]),
      notes: unlessEmpty(roundNotes(subject.state, subject.node, roundOf(subject, to))),
      warnings: unlessEmpty(roundWarnings(subject, roundOf(subject, to))),
      commits: unlessEmpty(cursor ? [] : commitsOf(roundOf(subject, to).evidence)),
      files: page.shown.map(fileView),
      diff: page.text,
      hasMore: page.next !== undefined,
      nextCursor: page.next && [from, to, page.next.file, page.next.offset].join('.'),
    };
    return { data };
  },
};

export const evidence: Target = {
  ...ofStep,
  async read(engine, input): Promise<ReadResult> {
    const { path, offset, limit, ...asked } = parseQuery(evidenceQuery, input.query);
    const task = await subjectAt(engine, input);
    const round = asked.round ?? task.node.rounds.length;
    const subject = ofCandidate(task, round, asked.candidate);
    const ref = refOf(subject, round, path);
    const bytes = await contentBytes(subject, round, ref);
    const file = { path, round, size: bytes.size };

    const mimeType = SHOWN_IMAGES.find((type) => type === imageTypeOf(path));
    if (mimeType && bytes.size <= MAX_IMAGE_BYTES) {
      const data = (await bytes.read(0, bytes.size)).toString('base64');
      return { data: { ...file, isBinary: true }, image: { type: 'image', mimeType, data } };
    }
    const isLog = formatOf(path, ref.origin, false) === 'log';
    if (!isLog && !readsAsText(String(await bytes.read(0, SNIFFED_BYTES))))
      return { data: { ...file, isBinary: true } };
    // What matters in a log is at its end.
    const { content, start, end } = await readRange(
      bytes,
      { from: offset ?? (isLog ? undefined : 0), length: limit },
      false,
    );
    return { data: { ...file, offset: start, content, nextOffset: end < bytes.size ? end : undefined } };
  },
};

async function subjectAt(engine: Engine, address: ResourceAddress): Promise<Subject> {
  const state = await readRun(engine, await runAt(engine, address));
  const node = findNode(state, address.stepName ?? '');
  if (node.rounds.length === 0) throw new Refusal('not-found', `step "${node.id}" has not been up for review`);
  await fetchFiles(engine, state, 'evidence');
  return { state, node };
}

function fileView({ cited, origin, previousPath, change, added, removed, role, comments }: ReviewFile): Fields {
  const earlierComments = comments.map(({ round, by, comment, place }) => ({
    round,
    by,
    text: comment.text,
    ...place,
  }));
  return {
    path: cited,
    origin,
    previousPath,
    change,
    added,
    removed,
    role,
    earlierComments: unlessEmpty(earlierComments),
  };
}
