import * as z from 'zod';
import { fetchFiles } from '../../cluster/files/fetch-files.ts';
import type { StepNode } from '../../run/node.ts';
import type { RunState } from '../../run/state.ts';
import { findPastOrPresentNode, type Log, runLog, stepLog, withLogBytes } from '../../services/logs/find-log.ts';
import { type Lines, type LineWindow, readLines } from '../../services/logs/read-lines.ts';
import { pageOfRuns } from '../../services/runs/list-runs.ts';
import { readRun } from '../../services/runs/read-runs.ts';
import { Refusal } from '../../values/failure.ts';
import { runAt } from '../find.ts';
import type { Fields } from '../tool.ts';
import { BadQuery, parseQuery, whole } from './query.ts';
import { rowView, runDetail, stepStatusView, waitingView } from './run-view.ts';
import type { ReadResult, Target } from './target.ts';

const DEFAULT_LINES = 1000;
const MAX_LINES = 10_000;
const MAX_LOG_BYTES = 2 ** 20;

const listQuery = z.object({
  q: z.string().optional(),
  name: z.string().optional(),
  dagRunId: z.string().optional(),
  status: z
    .string()
    .regex(/^[0-8](,[0-8])*$/, 'expected a number from 0 to 8')
    .optional(),
  fromDate: whole(0).optional(),
  toDate: whole(0).optional(),
  limit: whole(1, 500).default(100),
  cursor: z.string().optional(),
  labels: z.string().optional(),
});

const lineCount = whole(1, MAX_LINES).optional();
const runLogQuery = z.object({ tail: lineCount });
const stepLogQuery = z.object({
  tail: lineCount,
  head: lineCount,
  offset: whole(1).optional(),
  limit: lineCount,
  stream: z.enum(['stdout', 'stderr']).optional(),
});

export const runs: Target = {
  optional: ['query'],
  async read(engine, { query }): Promise<ReadResult> {
    const { rows, nextCursor } = await pageOfRuns(engine, parseQuery(listQuery, query));
    const items: Fields[] = [];
    for (const row of rows) items.push({ ...rowView(row), waiting: await waitingView(engine, row) });
    return { data: { items, nextCursor } };
  },
};

export const run: Target = {
  required: ['name', 'dagRunId'],
  optional: ['subRunId'],
  isSingle: true,
  async read(engine, input): Promise<ReadResult> {
    return { data: await runDetail(engine, await runAt(engine, input)) };
  },
};

export const runLogs: Target = {
  required: ['name', 'dagRunId'],
  optional: ['query'],
  isSingle: true,
  async read(engine, input): Promise<ReadResult> {
    const { tail = DEFAULT_LINES } = parseQuery(runLogQuery, input.query);
    const row = await runAt(engine, input);
    const state = await readRun(engine, row);
    await fetchFiles(engine, state, 'logs');
    const stepLogs: Fields[] = [];
    for (const node of [...state.steps.nodes.values(), ...state.lastHandlerCalls.values()]) {
      const hasStdout = await hasOutput(state, node, 'stdout');
      const hasStderr = await hasOutput(state, node, 'stderr');
      stepLogs.push({ stepName: node.id, ...stepStatusView(row, node), hasStdout, hasStderr });
    }
    return { data: { schedulerLog: await linesOf(runLog(state), { tail }), stepLogs } };
  },
};

export const stepLogs: Target = {
  required: ['name', 'dagRunId', 'stepName'],
  optional: ['query', 'subRunId'],
  isSingle: true,
  async read(engine, input): Promise<ReadResult> {
    const query = parseQuery(stepLogQuery, input.query);
    const window = windowOf(query);
    const state = await readRun(engine, await runAt(engine, input));
    const node = findPastOrPresentNode(state, input.stepName ?? '');
    const [out, err] = [stepLog(state, node, { stream: 'stdout' }), stepLog(state, node, { stream: 'stderr' })];
    await fetchFiles(engine, state, 'logs', [out.path, err.path]);
    const { content, ...counts } = await linesOf(query.stream === 'stderr' ? err : out, window);
    if (query.stream === 'stderr') return { data: { stdoutContent: '', stderrContent: content, ...counts } };
    const stderrContent = query.stream || err.path === out.path ? '' : (await linesOf(err, window)).content;
    return { data: { stdoutContent: content, stderrContent, ...counts } };
  },
};

function windowOf({ tail, head, offset, limit }: z.infer<typeof stepLogQuery>): LineWindow {
  if ([tail, head, offset ?? limit].filter(Boolean).length > 1) {
    throw new BadQuery('Give at most one of tail, head and offset; limit goes alone or with offset.');
  }
  if (!(head || offset || limit)) return { tail: tail ?? DEFAULT_LINES };
  return { first: offset ?? 1, limit: head ?? limit ?? DEFAULT_LINES };
}

function linesOf(log: Log, window: LineWindow): Promise<Lines> {
  return withLogBytes(log, (bytes) => readLines(bytes, window, MAX_LOG_BYTES));
}

async function hasOutput(state: RunState, node: StepNode, stream: 'stdout' | 'stderr'): Promise<boolean> {
  try {
    return await withLogBytes(stepLog(state, node, { stream }), async ({ size }) => size > 0);
  } catch (error) {
    if (error instanceof Refusal) return false;
    throw error;
  }
}
