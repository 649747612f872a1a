import type { Notice, NoticeEvent } from '../run/notice.ts';
import { describeWork } from '../run/views/workspace-view.ts';
import { displayName } from '../workflow/full-name.ts';

/** A notice, with the details that are only known when it is delivered. */
export interface Notification extends Notice {
  /** The same on each try, so that a receiver can drop a repeat. */
  readonly deliveryId: string;
  /** Where Cockpit is, without a closing slash. */
  readonly baseUrl: string;
  readonly workspace?: string;
  /** The size of the change under review, in words. */
  readonly change?: string;
}

/** What every channel says when it has no template. All of it is plain text. */
interface Wording {
  readonly headline: string;
  /** The question, or the error. */
  readonly detail: string;
  readonly facts: string;
  readonly link: { readonly label: string; readonly url: string };
}

const DETAIL_LENGTH = 2000;

export function wordingOf(message: Notification): Wording {
  const { run, task, change, event } = message;
  if (!task) {
    return {
      headline: `${displayName(run.name)} ${event === 'aborted' || event === 'rejected' ? 'was ' : ''}${event.replace('_', ' ')}`,
      detail: shorten(run.error ?? '', DETAIL_LENGTH),
      facts: [run.workspace && describeWork(run.workspace), `Run ${run.id}`].filter(Boolean).join(' '),
      link: { label: 'Open the run', url: runUrl(message) },
    };
  }
  const need = task.kind === 'task' ? 'review' : 'approval';
  return {
    headline: `${displayName(run.root.name)} ${task.isReminder ? 'is still waiting' : 'is waiting'} for your ${need}`,
    detail: shorten(task.prompt.trim(), DETAIL_LENGTH),
    facts: [run.title, `Round ${task.round} of ${task.step}`, change, `Run ${run.root.id}`].filter(Boolean).join(' · '),
    link: { label: `Open the ${need}`, url: reviewUrl(message) },
  };
}

/** The branch that a finished run has left in the repository. */
export function branchLeft({ run: { workspace } }: Notice): string | undefined {
  return workspace?.branchState === 'removed' ? undefined : workspace?.branch;
}

export function plainText(message: Notification): string {
  const { headline, detail, facts, link } = wordingOf(message);
  return [headline, detail, `${facts}\n${link.url}`].filter(Boolean).join('\n\n');
}

export function runPath({ run: { root } }: Notice): string {
  return `/dag-runs/${encodeURIComponent(root.name)}/${encodeURIComponent(root.id)}`;
}

export function runUrl(message: Notification): string {
  return message.baseUrl + runPath(message);
}

/** It names the round, so that Cockpit can tell someone who follows an old link that the work has moved on. */
export function reviewUrl(message: Notification): string {
  const { task, run } = message;
  if (!task) return '';
  const query = new URLSearchParams({ step: task.step, round: String(task.round) });
  if (run.key !== run.root.key) query.set('child', run.id);
  return `${runUrl(message)}/actions?${query}`;
}

/** Never cuts a character in two. */
export function shorten(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

const TEXT = 'This is a test message from Reprise. Nothing needs doing.';

/** A message about no real run, for trying a channel or a template. */
export function sampleMessage(baseUrl: string, name = 'test', event: NoticeEvent = 'waiting'): Notification {
  const at = Date.now();
  const root = { key: 'test', name, id: 'test' };
  const round = { round: 1, iteration: 0, openedAt: at, canPushBack: true, isReminder: false };
  const isWaiting = event === 'waiting';
  return {
    id: 'test',
    deliveryId: `test-${at}`,
    event,
    at,
    baseUrl,
    run: { ...root, root, file: '', labels: [], status: event, startedAt: at, error: isWaiting ? undefined : TEXT },
    task: isWaiting ? { kind: 'task', node: 'review', step: 'review', prompt: TEXT, ...round } : undefined,
    steps: [],
    omittedSteps: 0,
  };
}
