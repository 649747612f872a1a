import { eventType } from '../run/notice.ts';
import type { StepStatus } from '../run/status.ts';
import { timeText } from '../values/time.ts';
import { shortName } from '../workflow/full-name.ts';
import { branchLeft, type Notification, reviewUrl, runPath, runUrl, shorten } from './message.ts';

/** Escapes a value for a channel's markup. In a link, any user text is already percent-encoded. */
type Escape = (value: string, isLink: boolean) => string;

type TemplateToken = readonly [names: string, value: (message: Notification) => string | number | undefined];

const VALUE_LENGTH = 3000;

const links: readonly TemplateToken[] = [
  ['run.path runPath', runPath],
  ['run.url runUrl', runUrl],
  ['run.link runLink', (message): string => `Run: ${runUrl(message)}`],
  ['task.url', reviewUrl],
];

const texts: readonly TemplateToken[] = [
  ['dag.name dagName', ({ run }): string => shortName(run.name)],
  ['run.id dagRunId', ({ run }): string => run.id],
  ['run.attemptId attemptId', ({ run }): string | undefined => run.attemptId],
  ['workspace', ({ workspace }): string | undefined => workspace],
  ['worker.id', ({ run }): string => run.worker ?? 'local'],
  ['run.status status', ({ event }): string => event],
  ['run.error error', ({ run }): string | undefined => run.error],
  ['run.commit', ({ run }): string | undefined => run.workspace?.landed?.commit],
  ['run.branch', branchLeft],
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

/** Replaces each `{{token}}` in one pass, so tokens inside values are not expanded. Unknown tokens stay as written. */
export function fill(
  template: string,
  message: Notification,
  quote: Escape = String,
  extra: readonly TemplateToken[] = [],
): string {
  return template.replace(/\{\{\s*([\w.]+)\s*\}\}/g, (written, name: string) => {
    const token = [...links, ...texts, ...extra].find(([names]) => names.split(' ').includes(name));
    if (!token) return written;
    const value = String(token[1](message) ?? '');
    return quote(texts.includes(token) ? shorten(value, VALUE_LENGTH) : value, links.includes(token));
  });
}

function stepsThat({ steps }: Notification, status: StepStatus): string {
  return steps.flatMap((step) => (step.status === status ? step.name : [])).join(', ');
}
