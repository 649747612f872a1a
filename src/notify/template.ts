import { eventType } from '../run/notice.ts';
import type { StepStatus } from '../run/status.ts';
import { timeText } from '../values/time-text.ts';
import { type Message, reviewUrl, runPath, runUrl, shorten } from './message.ts';

/** Links hold nothing of a user's that has not been percent-encoded. */
export type Escape = (value: string, isLink: boolean) => string;

type Token = readonly [names: string, value: (message: Message) => string | number | undefined];

const VALUE_LENGTH = 3000;

const links: readonly Token[] = [
  ['run.path runPath', runPath],
  ['run.url runUrl', runUrl],
  ['run.link runLink', (message): string => `Run: ${runUrl(message)}`],
  ['task.url', reviewUrl],
];

const texts: readonly Token[] = [
  ['dag.name dagName', ({ run }): string => run.name],
  ['run.id dagRunId', ({ run }): string => run.id],
  ['run.attemptId attemptId', ({ run }): string | undefined => run.attemptId],
  ['workspace', ({ workspace }): string | undefined => workspace],
  ['worker.id', ({ run }): string => run.worker ?? 'local'],
  ['run.status status', ({ event }): string => event],
  ['run.error error', ({ run }): string | undefined => run.error],
  ['run.startedAt', ({ run }): string => timeText(run.startedAt)],
  ['run.finishedAt', ({ run, task }): string => (task ? '' : timeText(run.endedAt))],
  ['run.failed_steps', (message): string => stepsThat(message, 'failed')],
  ['run.aborted_steps', (message): string => stepsThat(message, 'aborted')],
  ['run.succeeded_steps', (message): string => stepsThat(message, 'succeeded')],
  ['run.partially_succeeded_steps', (message): string => stepsThat(message, 'partially_succeeded')],
  ['event.type eventType', ({ event }): string => eventType(event)],
  ['event.observedAt', ({ at }): string => timeText(at)],
  ['task.step', ({ task }): string | undefined => task?.step],
  ['task.prompt', ({ task }): string | undefined => task?.prompt.trim()],
  ['task.round', ({ task }): number | undefined => task?.round],
  ['task.iteration', ({ task }): number | undefined => task?.iteration],
  ['task.change', ({ change }): string | undefined => change],
  ['delivery.id', ({ deliveryId }): string => deliveryId],
];

/** Replaces each `{{token}}` once, so that a value which holds one stays as it is. So does a token that is not known. */
export function fill(template: string, message: Message, quote: Escape = String, extra: readonly Token[] = []): string {
  return template.replace(/\{\{\s*([\w.]+)\s*\}\}/g, (written, name: string) => {
    const token = [...links, ...texts, ...extra].find(([names]) => names.split(' ').includes(name));
    if (!token) return written;
    const value = String(token[1](message) ?? '');
    return quote(texts.includes(token) ? shorten(value, VALUE_LENGTH) : value, links.includes(token));
  });
}

function stepsThat({ steps }: Message, status: StepStatus): string {
  return steps.flatMap((step) => (step.status === status ? step.name : [])).join(', ');
}
