import type { RunRef } from './events.ts';
import type { RestingStatus, RunStatus, StepStatus } from './status.ts';
import type { OpenTask } from './summary.ts';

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

export type MailBlock = 'error_mail' | 'info_mail' | 'wait_mail';

export interface StepReport {
  readonly name: string;
  readonly status: StepStatus;
  readonly startedAt?: number;
  readonly endedAt?: number;
  readonly error?: string;
  /** In the outbox they are relative to the run's log directory. */
  readonly logs: readonly string[];
}

export interface NoticeRun extends RunRef {
  /** The run that people know this one by: itself, unless it is a child. */
  readonly root: RunRef;
  readonly file: string;
  readonly labels: readonly string[];
  readonly status: RunStatus;
  readonly attemptId?: string;
  readonly worker?: string;
  readonly error?: string;
  readonly startedAt?: number;
  readonly endedAt?: number;
}

/** Something about a run that a person should hear of. Its secrets are masked. */
export interface Notice {
  /** The same whenever it is sent. Those of one run sort in the order of its journal. */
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
