import type { Engine } from '../../runtime/context/engine.ts';
import { listWorkflows } from '../../runtime/definition/directory.ts';
import type { WorkflowEntry } from '../../runtime/definition/entry.ts';
import { whyNotServed } from '../../runtime/definition/lookup.ts';
import { isInterrupted, listRuns, type RunRow } from '../../services/runs/read-runs.ts';
import { findSuspended } from '../../services/schedules/suspension.ts';
import { listed } from '../../services/workflows/search.ts';
import { timeText } from '../../values/time.ts';
import { fullName, HOME_TAG, shortName, tagOf } from '../../workflow/full-name.ts';
import type { Invocation } from '../invocation.ts';
import type { Flags } from '../parse/flags.ts';
import { columns } from '../print/columns.ts';
import { print, printError } from '../print/output.ts';
import { statusWords } from '../print/words.ts';

const HISTORY_LENGTH = 5;

interface Line {
  readonly name: string;
  readonly repository?: string;
  readonly nextRun?: number;
  /** Newest first. */
  readonly runs: readonly RunRow[];
}

type Column = readonly [header: string, cell: (line: Line) => string];

export async function ls(call: Invocation): Promise<void> {
  const { flags, host } = call;
  const { entries, errors } = listWorkflows(host);
  const pattern = call.target.toLowerCase();
  const found = entries.filter(({ name, fileName }) =>
    [name, fileName].some((each) => (pattern.includes('@') ? each : shortName(each)).toLowerCase().includes(pattern)),
  );
  for (const problem of [...errors, ...found.flatMap((entry) => entry.errors)]) printError(`Warning: ${problem}`);
  if (found.length === 0) return print('No DAGs found');

  const needsStore = ['next', 'last', 'history', 'sort-last'].some((flag) => flags.has(flag));
  const activityOf = needsStore ? await readActivity(await call.openEngine(), flags) : undefined;
  const nameOf = namesToShow(entries);
  const lines: Line[] = [];
  for (const entry of found)
    lines.push({ name: nameOf(entry), repository: entry.repository?.root, runs: [], ...(await activityOf?.(entry)) });
  lines.sort(orderOf(flags));
  if (flags.has('reverse')) lines.reverse();
  const shown = columnsOf(flags, lines);
  print(columns([shown.map(([header]) => header), ...lines.map((line) => shown.map(([, cell]) => cell(line)))]));
}

async function readActivity(engine: Engine, flags: Flags): Promise<(entry: WorkflowEntry) => Promise<Partial<Line>>> {
  const { host } = engine;
  const isSuspended = await findSuspended(engine);
  return async (entry) => {
    const { nextRun } = listed(host, entry, isSuspended);
    const reason = nextRun && flags.has('next') && whyNotServed(host, entry.repository);
    if (reason) printError(`Warning: ${shortName(entry.name)} has no next run while ${reason}`);
    const runs = await listRuns(engine, { name: entry.name, limit: HISTORY_LENGTH });
    return { nextRun: reason ? undefined : nextRun, runs };
  };
}

/** A name that several workflows have is shown in the form that means each of them from any directory. */
function namesToShow(entries: readonly WorkflowEntry[]): (entry: WorkflowEntry) => string {
  const counts = new Map<string, number>();
  for (const { name } of entries) counts.set(shortName(name), (counts.get(shortName(name)) ?? 0) + 1);
  return ({ name }) =>
    counts.get(shortName(name)) === 1 ? shortName(name) : fullName(shortName(name), tagOf(name) ?? HOME_TAG);
}

function orderOf(flags: Flags): (a: Line, b: Line) => number {
  const rank = ({ nextRun, runs: [last] }: Line): number => {
    const time = flags.has('sort-last') ? last && -(last.startedAt ?? last.createdAt) : nextRun;
    return ((flags.has('sort-last') || flags.has('next')) && time) || Number.MAX_SAFE_INTEGER;
  };
  return (a, b) => rank(a) - rank(b) || a.name.localeCompare(b.name, 'en');
}

function columnsOf(flags: Flags, lines: readonly Line[]): Column[] {
  const statusOf = (run: RunRow): string => statusWords(isInterrupted(run) ? 'interrupted' : run.status);
  const all: [isShown: boolean, ...Column][] = [
    [true, 'NAME', ({ name }): string => name],
    [flags.has('next'), 'NEXT_RUN', ({ nextRun }): string => timeText(nextRun)],
    [flags.has('last'), 'LAST_STATUS', ({ runs: [last] }): string => (last ? statusOf(last) : '')],
    [
      flags.has('last'),
      'LAST_STARTED',
      ({ runs }): string => timeText(runs[0]?.startedAt).slice(0, 19).replace('T', ' '),
    ],
    [flags.has('history'), 'HISTORY', ({ runs }): string => runs.map(statusOf).join()],
    [lines.some(({ repository }) => repository), 'REPOSITORY', ({ repository = '' }): string => repository],
  ];
  return all.filter(([isShown]) => isShown).map(([, ...column]) => column);
}
