import { describeReported, describeSpend, viewUsage } from '../../run/spend.ts';
import { runStatuses } from '../../run/status.ts';
import type { ShownStatus } from '../../run/views/run-view.ts';
import { isInterrupted, type RunRow, repositoryOfRun } from '../../services/runs/read-runs.ts';
import { type RunSearch, searchRuns } from '../../services/runs/search-runs.ts';
import { Failure } from '../../values/failure.ts';
import { timeText } from '../../values/time.ts';
import { DAY } from '../../workflow/schedule/wall-clock.ts';
import type { Invocation } from '../invocation.ts';
import { type Flags, spanFlag, timeFlag } from '../parse/flags.ts';
import { columns, csv, shortened } from '../print/columns.ts';
import { print, printError, printJson } from '../print/output.ts';
import { namesInList, withRepositories } from '../print/repositories.ts';
import { roughDuration, statusWords } from '../print/words.ts';
import { labelsFlag } from '../run-request.ts';
import { targetName } from '../workflow-argument.ts';

const HEADER = ['DAG NAME', 'RUN ID', 'STATUS', 'STARTED (UTC)', 'DURATION', 'PARAMS'];
const DEFAULT_LIMIT = 100;
const MAX_RUNS = 1000;
const DEFAULT_DAYS = 30;

export async function history(call: Invocation): Promise<void> {
  const { flags } = call;
  const format = flags.choice('format', ['table', 'json', 'csv']) ?? 'table';
  const statuses = flags.list('status').map(statusOf);
  const limit = limitOf(flags);
  const engine = await call.openToRead();
  const filter = {
    ...timeRange(flags),
    name: call.target ? await targetName(call, engine) : undefined,
    idContains: flags.text('run-id'),
    statuses: statuses.length > 0 ? statuses.map((each) => (each === 'interrupted' ? 'running' : each)) : undefined,
    labels: labelsFlag(flags),
  };
  const rows: RunRow[] = [];
  for await (const row of searchRuns(engine, filter)) {
    if (statuses.length === 0 || statuses.includes(shownStatus(row))) rows.push(row);
    if (rows.length === limit) break;
  }

  if (rows.length === 0) printError('No DAG runs found matching the specified filters.');
  const nameOf = namesInList(rows);
  const cells = rows.map((row) => asCells(row, nameOf(row)));
  if (format === 'json') printJson(rows.map((row) => asJson(row, nameOf(row))));
  else if (format === 'csv') print(csv([HEADER, ...cells]));
  else if (rows.length > 0) print(columns(withRepositories(tableOf(rows, cells), rows)));
}

/** Usage gets a column when any was reported. CSV never does, because scripts count on its columns. */
function tableOf(rows: readonly RunRow[], cells: readonly string[][]): string[][] {
  if (!rows.some(({ spend }) => describeReported(spend))) return [HEADER, ...cells];
  return [
    [...HEADER, 'USAGE'],
    ...rows.map(({ spend }, at) => [...(cells[at] ?? []), spend ? describeSpend(spend) : '']),
  ];
}

function statusOf(written: string): ShownStatus {
  const name = written
    .toLowerCase()
    .replace(/^success$/, 'succeeded')
    .replace(/^failure$/, 'failed')
    .replace(/^cancel(l?ed)?$/, 'aborted');
  const known = [...runStatuses, 'interrupted'] as const;
  const status = known.find((each) => each === name);
  if (!status) throw new Failure(`invalid status '${written}': --status takes ${known.join(', ')}`);
  return status;
}

function timeRange(flags: Flags): Pick<RunSearch, 'from' | 'to' | 'finishedSince'> {
  const [from, to] = [timeFlag(flags, 'from'), timeFlag(flags, 'to')];
  const last = flags.text('last') ? spanFlag(flags, 'last') : undefined;
  if (from !== undefined || to !== undefined) {
    if (last !== undefined) throw new Failure('cannot use --last with --from or --to');
    if (from !== undefined && to !== undefined && from > to) throw new Failure('--from must be before --to');
    return { from, to };
  }
  // A run that still waits is listed however old it is.
  return last === undefined ? { finishedSince: Date.now() - DEFAULT_DAYS * DAY } : { from: Date.now() - last };
}

function limitOf(flags: Flags): number {
  const text = flags.text('limit') ?? String(DEFAULT_LIMIT);
  if (!/^0*[1-9]\d*$/.test(text)) throw new Failure(`invalid --limit value "${text}": it must be a positive integer`);
  if (Number(text) > MAX_RUNS) printError(`Warning: --limit is capped at ${MAX_RUNS}`);
  return Math.min(Number(text), MAX_RUNS);
}

function shownStatus(row: RunRow): ShownStatus {
  return isInterrupted(row) ? 'interrupted' : row.status;
}

function durationOf(row: RunRow): string {
  const end = shownStatus(row) === 'running' ? Date.now() : row.endedAt;
  return row.startedAt === undefined || end === undefined ? '' : roughDuration(end - row.startedAt);
}

function asCells(row: RunRow, name: string): string[] {
  const started = row.startedAt === undefined ? '' : timeText(row.startedAt).slice(0, -1).replace('T', ' ');
  return [name, row.id, statusWords(shownStatus(row)), started, durationOf(row), shortened(row.params, 40)];
}

function asJson(row: RunRow, name: string): object {
  return {
    name,
    dagRunId: row.id,
    repository: repositoryOfRun(row),
    title: row.title,
    status: shownStatus(row),
    startedAt: row.startedAt && timeText(row.startedAt),
    finishedAt: row.endedAt && timeText(row.endedAt),
    resumesAt: row.resumesAt && timeText(row.resumesAt),
    pullRequest: row.workspace?.pullRequest,
    duration: durationOf(row) || undefined,
    params: row.params || undefined,
    labels: row.labels.length > 0 ? row.labels : undefined,
    usage: viewUsage(row.spend),
    error: row.error,
  };
}
