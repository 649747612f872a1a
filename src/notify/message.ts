import type { Notice } from '../run/notice.ts';

/** A notice with what only its delivery can add. */
export interface Message extends Notice {
  /** The same on each try, so that a receiver can drop a repeat. */
  readonly deliveryId: string;
  /** Where Cockpit is, without a closing slash. */
  readonly baseUrl: string;
  readonly workspace?: string;
  /** The size of the change under review, in words. */
  readonly change?: string;
}

/** What every channel says when it has no template. All of it is plain text. */
export interface Wording {
  readonly headline: string;
  /** The question, or the error. */
  readonly detail: string;
  readonly facts: string;
  readonly link: { readonly label: string; readonly url: string };
}

const DETAIL_LENGTH = 2000;

export function wordingOf(message: Message): Wording {
  const { run, task, change, event } = message;
  if (!task) {
    return {
      headline: `${run.name} ${event === 'aborted' || event === 'rejected' ? 'was ' : ''}${event.replace('_', ' ')}`,
      detail: shorten(run.error ?? '', DETAIL_LENGTH),
      facts: `Run ${run.id}`,
      link: { label: 'Open the run', url: runUrl(message) },
    };
  }
  const need = task.kind === 'task' ? 'review' : 'approval';
  return {
    headline: `${run.root.name} ${task.isReminder ? 'is still waiting' : 'is waiting'} for your ${need}`,
    detail: shorten(task.prompt.trim(), DETAIL_LENGTH),
    facts: [`Round ${task.round} of ${task.step}`, change, `Run ${run.root.id}`].filter(Boolean).join(' · '),
    link: { label: `Open the ${need}`, url: reviewUrl(message) },
  };
}

export function plainText(message: Message): string {
  const { headline, detail, facts, link } = wordingOf(message);
  return [headline, detail, `${facts}\n${link.url}`].filter(Boolean).join('\n\n');
}

export function runPath({ run: { root } }: Notice): string {
  return `/dag-runs/${encodeURIComponent(root.name)}/${encodeURIComponent(root.id)}`;
}

export function runUrl(message: Message): string {
  return message.baseUrl + runPath(message);
}

/** It names the round, so that Cockpit can tell someone who follows an old link that the work has moved on. */
export function reviewUrl(message: Message): string {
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
