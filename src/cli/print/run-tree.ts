import { LIMIT_REACHED } from '../../run/repeat.ts';
import { DIRECTOR } from '../../run/state.ts';
import type { RunView, StepView } from '../../run/views/run-view.ts';
import type { Preview } from '../../services/runs/previews.ts';
import { timeText } from '../../values/time.ts';
import { agentBranches } from './agent-branches.ts';
import { checkLines, onTree } from './check-lines.ts';
import { type Paint, painterFor, statusColours } from './colour.ts';
import { logTail } from './log-tail.ts';
import { toldLine } from './message-lines.ts';
import { printStyled } from './output.ts';
import { oneLine, plain } from './safe-text.ts';
import { taskLines } from './task-lines.ts';
import { type Branch, drawBranches } from './tree.ts';
import { runUsageLines, stepUsageLines } from './usage-lines.ts';
import { fineDuration, roughDuration, statusWords } from './words.ts';
import { workspaceLines } from './workspace-lines.ts';

const CHECK_OUTPUT_LINES = 3;

export interface TreeExtras {
  /** The child runs to expand, by id. */
  readonly children?: ReadonlyMap<string, RunView>;
  /** If it is given, the other logs of a step that succeeded are known to be empty, and are not opened. */
  readonly writtenLogs?: ReadonlySet<string>;
  /** Paragraphs to stand between the tree and the result. */
  readonly notes?: readonly string[];
  /** Nothing was recorded, so there is no id or log to show. */
  readonly isDry?: boolean;
  /** What each step of a dry run would ask and call. */
  readonly previews?: readonly Preview[];
}

interface TreeContext extends TreeExtras {
  readonly run: RunView;
  readonly paint: Paint;
}

export function printRunTree(run: RunView, extras: TreeExtras = {}): void {
  const paint = painterFor(process.stdout);
  const status = paint(statusColours[run.status], statusWords(run.status));
  const about = extras.isDry
    ? []
    : [...(run.title ? [leaf(`title: ${run.title}`)] : []), leaf(`run id: ${run.id}`), leaf(`log: ${run.log}`)];
  const branches = [...about, ...runBranches({ ...extras, run, paint })];
  const lines = [
    `${status} - ${timeText(Date.parse(run.startedAt ?? run.createdAt))}`,
    '',
    `dag: ${run.name}${run.repository ? ` in ${oneLine(run.repository)}` : ''}${elapsed(run, run.status === 'running')}`,
    ...drawBranches(branches, process.stdout.columns || Number.POSITIVE_INFINITY),
    '',
    ...(extras.notes ?? []).map((note) => `${plain(note)}\n`),
    `${run.status === 'running' ? 'Status' : 'Result'}: ${status}`,
  ];
  printStyled(lines.join('\n'));
}

function runBranches(drawing: TreeContext): Branch[] {
  const { steps, handlers, error, unmetPrecondition, held, retryAt, refusals } = drawing.run;
  const isStepError = steps.some((step) => step.status === 'failed' && step.error && error?.includes(step.error));
  const remarks = [
    ...refusals.map(({ step, actor, reason }) => `refused: a decision on ${step} by ${actor.name}: ${reason}`),
    ...(drawing.run.workspace ? workspaceLines(drawing.run.workspace) : []),
    ...runUsageLines(drawing.run),
    ...(unmetPrecondition ? [`preconditions: ${unmetPrecondition}`] : []),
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

function stepBranch(step: StepView, drawing: TreeContext): Branch {
  const name = oneLine(step.name);
  if (step.status === 'not_started') return { label: name };
  const { status } = step;
  const tag = drawing.paint(statusColours[status], `[${status}]`);
  if (step.status === 'skipped' || step.status === 'aborted') {
    return { label: `${name} ${tag}`, branches: [...previewOf(step, drawing), ...stepUsageLines(step).map(leaf)] };
  }
  const duration = status === 'waiting' ? '' : elapsed(step, status === 'running' || status === 'retrying');
  return { label: `${name}${duration} ${tag}`, branches: details(step, drawing) };
}

function details(step: StepView, drawing: TreeContext): Branch[] {
  const { stdout, stderr, error, status } = step;
  const attempts = step.repeatIndex + step.retries + 1;
  const lines = step.commands.map((command) => command.trim().replace(/\n.*/s, ' ...'));
  if (attempts > 1) lines.push(`attempts: ${attempts}`);
  if (step.lostLogin) lines.push(`waits: ${step.lostLogin}`);
  if (step.pullRequestUrl) lines.push(`waits: ${step.resumeReason}`);
  if (step.resumesAt) lines.push(`waits until ${step.resumesAt}: ${step.resumeReason}`);
  if (step.lastActivityAt)
    lines.push(`last activity: ${roughDuration(Date.now() - Date.parse(step.lastActivityAt))} ago`);
  const branches = [...lines.map(leaf), ...previewOf(step, drawing)];
  if (step.limitReached) branches.push({ label: drawing.paint('yellow', LIMIT_REACHED) });
  if (step.checks)
    branches.push({
      label: `checks${onTree(step.checks)}`,
      text: checkLines(step.checks, drawing.paint, CHECK_OUTPUT_LINES),
    });
  if (step.task) branches.push(...taskLines(step).map(leaf));
  // The line of totals under the goals is the director's.
  if (step.name !== DIRECTOR || !drawing.run.agent) branches.push(...stepUsageLines(step).map(leaf));
  branches.push(...(step.told ?? []).map(toldLine).map(leaf));
  if (status !== 'succeeded') addLog(branches, 'activity', step.activity);
  const written = status === 'succeeded' ? drawing.writtenLogs : undefined;
  addLog(branches, 'stdout', stdout, written);
  if (stderr !== stdout) addLog(branches, 'stderr', stderr, written);
  for (const { id, params } of step.children) {
    const run = drawing.children?.get(id);
    const label = oneLine(`subdag: ${id}${params && ` [${params}]`}`);
    branches.push({ label, branches: run && runBranches({ ...drawing, run }) });
  }
  for (const { key, steps } of step.items ?? []) {
    branches.push({ label: oneLine(`item: ${key}`), branches: steps.map((inner) => stepBranch(inner, drawing)) });
  }
  if (error && (status === 'failed' || status === 'rejected')) branches.push(leaf(`error: ${error}`));
  return branches;
}

function previewOf({ name }: StepView, { previews }: TreeContext): Branch[] {
  const preview = previews?.find(({ step }) => step === name);
  return preview ? previewBranches(preview) : [];
}

function previewBranches({ prompts, child, steps }: Preview): Branch[] {
  const inner = steps.map((each) => ({ label: oneLine(each.step), branches: previewBranches(each) }));
  const called = child && {
    label: oneLine(`subdag: ${child.name}${child.params && ` [${child.params}]`}`),
    branches: inner,
  };
  return [...prompts.map(({ label, text }) => leaf(`${label}: ${text}`)), ...(called ? [called] : inner)];
}

function addLog(branches: Branch[], stream: string, path?: string, written?: ReadonlySet<string>): void {
  const text = path && written?.has(path) !== false ? logTail(path) : [];
  if (text.length > 0) branches.push({ label: oneLine(`${stream}: ${path}`), text, isApart: true });
}

function leaf(lines: string): Branch {
  const text = plain(lines).trimEnd().split('\n');
  return { label: text.shift() ?? '', text };
}

function elapsed({ startedAt, endedAt }: Pick<StepView, 'startedAt' | 'endedAt'>, isGoing: boolean): string {
  const end = isGoing ? Date.now() : endedAt && Date.parse(endedAt);
  return startedAt && end ? ` (${fineDuration(end - Date.parse(startedAt))})` : '';
}
