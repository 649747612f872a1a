import { LIMIT_REACHED } from '../../run/repeat.ts';
import { DIRECTOR } from '../../run/state.ts';
import type { RunView, StepView } from '../../run/view.ts';
import { timeText } from '../../values/time-text.ts';
import { agentBranches } from './agent-branches.ts';
import { type Paint, painterFor, statusColours } from './colour.ts';
import { logTail } from './log-tail.ts';
import { printStyled } from './output.ts';
import { oneLine, plain } from './safe-text.ts';
import { taskLines } from './task-lines.ts';
import { type Branch, drawBranches } from './tree.ts';
import { runUsageLines, stepUsageLines } from './usage-lines.ts';
import { fineDuration, statusWords } from './words.ts';

export interface TreeExtras {
  /** The child runs to expand, by id. */
  readonly children?: ReadonlyMap<string, RunView>;
  /** Paragraphs to stand between the tree and the result. */
  readonly notes?: readonly string[];
  /** Nothing was recorded, so there is no id or log to show. */
  readonly isDry?: boolean;
}

interface Drawing extends TreeExtras {
  readonly run: RunView;
  readonly paint: Paint;
}

export function printRunTree(run: RunView, extras: TreeExtras = {}): void {
  const paint = painterFor(process.stdout);
  const status = paint(statusColours[run.status], statusWords(run.status));
  const about = extras.isDry ? [] : [leaf(`run id: ${run.id}`), leaf(`log: ${run.log}`)];
  const branches = [...about, ...runBranches({ ...extras, run, paint })];
  const lines = [
    `${status} - ${timeText(Date.parse(run.startedAt ?? run.createdAt))}`,
    '',
    `dag: ${run.name}${elapsed(run, run.status === 'running')}`,
    ...drawBranches(branches, process.stdout.columns || Number.POSITIVE_INFINITY),
    '',
    ...(extras.notes ?? []).map((note) => `${plain(note)}\n`),
    `${run.status === 'running' ? 'Status' : 'Result'}: ${status}`,
  ];
  printStyled(lines.join('\n'));
}

function runBranches(drawing: Drawing): Branch[] {
  const { steps, handlers, error, held, retryAt, refusals } = drawing.run;
  const isStepError = steps.some((step) => step.status === 'failed' && step.error && error?.includes(step.error));
  const remarks = [
    ...refusals.map(({ step, actor, reason }) => `refused: a decision on ${step} by ${actor.name}: ${reason}`),
    ...runUsageLines(drawing.run),
    ...(held ? [`held: ${held}`] : []),
    ...(retryAt ? [`retry: by a scheduler, at ${timeText(Date.parse(retryAt))}`] : []),
    ...(error && !isStepError ? [`error: ${error}`] : []),
  ];
  return [
    ...[...steps, ...handlers].map((step) => stepBranch(step, drawing)),
    ...(drawing.run.agent && !drawing.isDry ? agentBranches(drawing.run.agent) : []),
    ...remarks.map(leaf),
  ].map((branch) => ({ ...branch, isApart: true }));
}

function stepBranch(step: StepView, drawing: Drawing): Branch {
  const name = oneLine(step.name);
  if (step.status === 'not_started') return { label: name };
  const { status } = step;
  const tag = drawing.paint(statusColours[status], `[${status}]`);
  if (step.status === 'skipped' || step.status === 'aborted') {
    return { label: `${name} ${tag}`, branches: stepUsageLines(step).map(leaf) };
  }
  const duration = status === 'waiting' ? '' : elapsed(step, status === 'running' || status === 'retrying');
  return { label: `${name}${duration} ${tag}`, branches: details(step, drawing) };
}

function details(step: StepView, drawing: Drawing): Branch[] {
  const { stdout, stderr, error, status } = step;
  const attempts = step.repeatIndex + step.retries + 1;
  return [
    ...step.commands.map((command) => leaf(command.trim().replace(/\n.*/s, ' ...'))),
    ...(attempts > 1 ? [leaf(`attempts: ${attempts}`)] : []),
    ...(step.limitReached ? [{ label: drawing.paint('yellow', LIMIT_REACHED) }] : []),
    ...taskLines(step).map(leaf),
    // The line of totals under the goals is the director's.
    ...(step.name === DIRECTOR && drawing.run.agent ? [] : stepUsageLines(step).map(leaf)),
    ...logBranch('activity', status === 'succeeded' ? undefined : step.activity),
    ...logBranch('stdout', stdout),
    ...logBranch('stderr', stderr === stdout ? undefined : stderr),
    ...step.children.map(({ id, params }) => {
      const run = drawing.children?.get(id);
      const label = oneLine(`subdag: ${id}${params && ` [${params}]`}`);
      return { label, branches: run && runBranches({ ...drawing, run }) };
    }),
    ...(step.items ?? []).map(({ key, steps }) => ({
      label: oneLine(`item: ${key}`),
      branches: steps.map((inner) => stepBranch(inner, drawing)),
    })),
    ...(error && (status === 'failed' || status === 'rejected') ? [leaf(`error: ${error}`)] : []),
  ];
}

function logBranch(stream: string, path: string | undefined): Branch[] {
  const text = path ? logTail(path) : [];
  return text.length > 0 ? [{ label: oneLine(`${stream}: ${path}`), text, isApart: true }] : [];
}

function leaf(lines: string): Branch {
  const [label = '', ...text] = plain(lines).trimEnd().split('\n');
  return { label, text };
}

function elapsed({ startedAt, endedAt }: Pick<StepView, 'startedAt' | 'endedAt'>, isGoing: boolean): string {
  const end = isGoing ? Date.now() : endedAt && Date.parse(endedAt);
  return startedAt && end ? ` (${fineDuration(end - Date.parse(startedAt))})` : '';
}
