import type { Figures, Waiting } from '../../run/insights/figures.ts';
import { DEFAULT_DAYS } from '../../run/insights/report.ts';
import {
  describeOutcomes,
  type Reading,
  readAtOnce,
  readCost,
  readRounds,
  readWaiting,
  runsText,
  UNKNOWN,
  workflowLabel,
} from '../../run/insights/words.ts';
import { readInsights } from '../../services/runs/insights.ts';
import { daysFlag } from '../days-flag.ts';
import type { Invocation } from '../invocation.ts';
import { columns } from '../print/columns.ts';
import { print, printJson } from '../print/output.ts';
import { roughDuration } from '../print/words.ts';

const HEADINGS = ['RUNS', 'AT ONCE', 'ROUNDS', 'COST PER ACCEPTED', 'FOR AGENTS', 'FOR PEOPLE'];

export async function insights(call: Invocation): Promise<void> {
  const days = daysFlag(call, DEFAULT_DAYS);
  const report = await readInsights(await call.openEngine(), days);
  if (call.flags.has('json')) return printJson(report);
  const { total, byWorkflow, byAgent, byModel, interval, overTime, unreadable } = report;
  const since = `since ${report.since.slice(0, 10)} (UTC)`;
  if (unreadable > 0) print(`left out: ${runsText(unreadable)} with a damaged journal`);
  if (total.runs === 0) return print(`no run with an agent or a review has ended ${since}`);
  print(`${runsText(total.runs)} ${since}: ${describeOutcomes(total)}\n`);
  print(
    columns([
      ['accepted at once', cell(readAtOnce(total))],
      ['mean rounds to acceptance', cell(readRounds(total))],
      ['cost per accepted change', cell(readCost(total))],
      ['median wait for agents', waitWithTotal(total.waitingForAgents)],
      ['median wait for people', waitWithTotal(total.waitingForPeople)],
    ]),
  );
  const tables = [
    section('WORKFLOW', byWorkflow, ({ name }) => workflowLabel(name ?? UNKNOWN, byWorkflow)),
    section('AGENT', byAgent, ({ name }) => name ?? UNKNOWN),
    section('MODEL', byModel, ({ name }) => name ?? UNKNOWN),
    section(interval.toUpperCase(), overTime, ({ start }) => start),
  ];
  for (const table of tables) print(`\n${table}`);
}

function section<Row extends Figures>(title: string, rows: readonly Row[], label: (row: Row) => string): string {
  const cells = (row: Row): string[] => [
    label(row),
    String(row.runs),
    ...[readAtOnce, readRounds, readCost].map((read) => cell(read(row))),
    ...[row.waitingForAgents, row.waitingForPeople].map((wait) => cell(readWaiting(wait, roughDuration))),
  ];
  return columns([[title, ...HEADINGS], ...rows.filter(({ runs }) => runs > 0).map(cells)]);
}

function waitWithTotal(waiting: Waiting): string {
  const { value, basis } = readWaiting(waiting, roughDuration);
  return cell({ value, basis: waiting.totalMs === null ? undefined : `${roughDuration(waiting.totalMs)} in ${basis}` });
}

function cell({ value = '-', basis }: Reading): string {
  return basis ? `${value} (${basis})` : value;
}
