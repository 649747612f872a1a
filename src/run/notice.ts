import { isObject } from '../values/json.ts';
import { describeAgentWait } from './agent-waits.ts';
import type { EventOf, RunEvent, RunRef } from './events.ts';
import { stepLogs } from './log-paths.ts';
import type { StepNode } from './node.ts';
import { willRetryAutomatically } from './retry.ts';
import { nodeOf, type RunState } from './state.ts';
import { isFinished, isSuccess, type RestingStatus, type RunStatus, type StepStatus } from './status.ts';
import { titleOf } from './title.ts';
import { type OpenTask, openTasks } from './views/summary.ts';
import { viewWorkspace, type WorkspaceView } from './views/workspace-view.ts';
import type { Workspace } from './workspace.ts';

// A notice waits in the outbox as JSON: a field may be added, but none may change its meaning.

/** What a notification rule can ask for. */
export const noticeEvents = [
  'waiting',
  'failed',
  'aborted',
  'rejected',
  'succeeded',
  'partially_succeeded',
] as const satisfies readonly RestingStatus[];

export type NoticeEvent = (typeof noticeEvents)[number];

export const defaultEvents: readonly NoticeEvent[] = ['waiting', 'failed', 'aborted', 'rejected'];

type MailBlock = 'error_mail' | 'info_mail' | 'wait_mail';

export interface StepReport {
  readonly name: string;
  readonly status: StepStatus;
  readonly startedAt?: number;
  readonly endedAt?: number;
  readonly error?: string;
  /** In the outbox they are relative to the run's log directory. */
  readonly logs: readonly string[];
}

interface NoticeRun extends RunRef {
  /** The run that people know this one by: itself, unless it is a child. */
  readonly root: RunRef;
  readonly title?: string;
  readonly file: string;
  readonly labels: readonly string[];
  readonly status: RunStatus;
  readonly attemptId?: string;
  readonly worker?: string;
  readonly error?: string;
  readonly startedAt?: number;
  readonly endedAt?: number;
  /** Present once a run with a workspace has finished. */
  readonly workspace?: WorkspaceView;
}

/** Something about a run that a person should hear of. Its secrets are masked. */
export interface Notice {
  /** Stable across deliveries. The ids of one run sort in the order of its journal. */
  readonly id: string;
  readonly event: NoticeEvent;
  /** The workflow's own mail block that asked for it. Without one, it is for the notification rules. */
  readonly mail?: MailBlock;
  readonly at: number;
  readonly run: NoticeRun;
  readonly task?: OpenTask & { readonly isReminder: boolean };
  readonly steps: readonly StepReport[];
  /** How many more steps the run has than are reported. */
  readonly omittedSteps: number;
}

/** `waiting` and `dag.run.waiting` are the same event. */
export function eventNamed(name: unknown): NoticeEvent | undefined {
  return noticeEvents.find((event) => name === event || name === eventType(event));
}

export function eventType(event: NoticeEvent): string {
  return `dag.run.${event}`;
}

/** For the event at this position in the run's journal. */
export function noticeId(runKey: string, position: number): string {
  return `${runKey}-${String(position).padStart(8, '0')}`;
}

type Mask = (text: string) => string;

/** The reason that an event gives for a notice. */
interface Cause {
  readonly event: NoticeEvent;
  readonly isForRules: boolean;
  readonly mail?: MailBlock;
  readonly task?: Notice['task'];
  /** The only step to report. */
  readonly step?: StepNode;
  /** Shown in place of the run's error. */
  readonly error?: string;
}

const REPORTED_STEPS = 500;

/** The messages that one commit calls for. `state` is the run after `events`. */
export function noticesOf(state: RunState, events: readonly RunEvent[], mask: Mask): Notice[] {
  let tasks: Map<number, OpenTask> | undefined;
  let steps: StepReport[] | undefined;
  const taskOpenedBy = (operation: number | undefined): OpenTask | undefined => {
    tasks ??= new Map(openTasks(state).map((task) => [nodeOf(state, task.node).rounds.at(-1)?.operation ?? 0, task]));
    return tasks.get(operation ?? -1);
  };

  return events.flatMap((event, index) => {
    const cause = causeOf(state, event, taskOpenedBy);
    if (!cause) return [];
    const { task, step, mail } = cause;
    if (!step) steps ??= stepsToReport(state).map((node) => reportOn(state, node, mask));
    const notice: Notice = {
      id: noticeId(state.origin.key, state.position - events.length + index + 1),
      event: cause.event,
      at: event.at,
      run: { ...runOf(state, mask), ...(cause.error && { error: cause.error }) },
      task: task && { ...task, prompt: mask(task.prompt) },
      steps: step ? [reportOn(state, step, mask)] : (steps ?? []),
      omittedSteps: step ? 0 : Math.max(0, state.steps.nodes.size - REPORTED_STEPS),
    };
    return [...(cause.isForRules ? [notice] : []), ...(mail ? [{ ...notice, mail }] : [])];
  });
}

function causeOf(
  state: RunState,
  event: RunEvent,
  taskOpenedBy: (operation?: number) => OpenTask | undefined,
): Cause | undefined {
  switch (event.type) {
    case 'round.opened':
      return forTask(state, taskOpenedBy(event.operation), false);
    case 'round.reminded':
      return forTask(state, taskOpenedBy(state.nodes.get(event.node)?.rounds.at(-1)?.operation), true);
    case 'outage.began':
      return forLostLogin(state, event);
    case 'run.retry-lapsed':
      return { event: 'failed', isForRules: true };
    case 'run.ended':
      return forEnding(state, event);
    case 'step.ended': {
      const step = event.status === 'failed' ? state.nodes.get(event.node) : undefined;
      return step?.step.mailOnError ? { event: 'failed', isForRules: false, mail: 'error_mail', step } : undefined;
    }
    default:
      return undefined;
  }
}

/** `task` is absent if the round closed as soon as it opened, because the run was stopped or pushed back. */
function forTask(state: RunState, task: OpenTask | undefined, isReminder: boolean): Cause | undefined {
  const mail = mailsOn(state, 'wait') ? 'wait_mail' : undefined;
  return task && { event: 'waiting', isForRules: true, mail, task: { ...task, isReminder } };
}

/** A run says so once, however many of its steps find the login gone. */
function forLostLogin(state: RunState, event: EventOf<'outage.began'>): Cause | undefined {
  const first = [...state.waiting].find(({ pass }) => pass.outage?.wait && pass.outage.wait.until === undefined);
  if (first?.id !== event.node) return undefined;
  const mail = mailsOn(state, 'wait') ? 'wait_mail' : undefined;
  return { event: 'waiting', isForRules: true, mail, error: describeAgentWait(event) };
}

function forEnding(state: RunState, { status }: EventOf<'run.ended'>): Cause | undefined {
  if (status === 'queued') return undefined;
  // A waiting run has already sent a notice for each task, and a child's ending is reported by its parent.
  const isForRules = status !== 'waiting' && !state.origin.parent && !willRetryAutomatically(state);
  const hasError = (): boolean =>
    status === 'failed' || [...state.nodes.values()].some((node) => node.status === 'failed');
  if (mailsOn(state, 'failure') && hasError()) return { event: status, isForRules, mail: 'error_mail' };
  if (mailsOn(state, 'success') && isSuccess(status)) return { event: status, isForRules, mail: 'info_mail' };
  return isForRules ? { event: status, isForRules } : undefined;
}

function mailsOn({ workflow }: RunState, outcome: 'failure' | 'success' | 'wait'): boolean {
  const { mail_on: switches = null } = workflow.sections;
  return isObject(switches) && switches[outcome] === true;
}

function runOf(state: RunState, mask: Mask): NoticeRun {
  const { origin, status, error, startedAt, endedAt } = state;
  const { key, name, id, file, labels, root = { key, name, id } } = origin;
  return {
    key,
    name,
    id,
    root,
    title: titleOf(origin, mask),
    file,
    labels,
    status,
    attemptId: state.attempt?.id,
    worker: state.attempt?.worker,
    error: error && mask(error),
    startedAt,
    endedAt,
    workspace: state.workspace && isFinished(status) ? maskedView(state.workspace, mask) : undefined,
  };
}

function maskedView(workspace: Workspace, mask: Mask): WorkspaceView {
  const { repo, branch, baseName, landed, ...rest } = viewWorkspace(workspace);
  const names = { repo: mask(repo), branch: mask(branch), baseName: mask(baseName) };
  return { ...rest, ...names, landed: landed && { commit: landed.commit, onto: mask(landed.onto) } };
}

/** In a very long run, the steps that went wrong or wait are reported first. */
function stepsToReport(state: RunState): StepNode[] {
  const nodes = [...state.steps.nodes.values()];
  if (nodes.length <= REPORTED_STEPS) return nodes;
  const needsAttention = ({ status }: StepNode): boolean => ['failed', 'rejected', 'waiting'].includes(status);
  return [...nodes.filter(needsAttention), ...nodes.filter((node) => !needsAttention(node))].slice(0, REPORTED_STEPS);
}

function reportOn({ origin }: RunState, node: StepNode, mask: Mask): StepReport {
  const { startedAt, endedAt, error, logs: mark } = node.pass;
  const logs = mark && stepLogs(origin, node, mark);
  return {
    name: node.id,
    status: node.status,
    startedAt,
    endedAt,
    error: error && mask(error),
    logs: logs
      ? [...new Set([logs.stdout, logs.stderr])].map((path) => path.slice(origin.places.logDir.length + 1))
      : [],
  };
}
