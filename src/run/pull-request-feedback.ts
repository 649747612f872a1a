import { byteSize } from './decisions.ts';
import type { PullRequest } from './pull-request.ts';
import type { CiResult, PullRequestReading, ReviewComment } from './pull-request-reading.ts';

/** With no person to approve each round, a CI that can never pass must not keep an agent at work for ever. */
export const MAX_UNATTENDED_RETURNS = 5;

/** Feedback is also a variable of the steps that it reruns. What does not fit goes back with the next round. */
const MAX_FEEDBACK_BYTES = 28 * 1024;
const MAX_TEXT = 6000;
const HUNK_LINES = 4;

const FIRST_POLL_MS = 5000;
const SLOWEST_POLL_MS = 5 * 60_000;

/** One thing for the agent to see to. */
export interface FeedbackItem {
  readonly id: string;
  /** In a few words, for a person. */
  readonly label: string;
  readonly text: string;
  readonly isFromPerson?: boolean;
}

export interface NewFeedback {
  readonly comments: readonly ReviewComment[];
  readonly failures: readonly CiResult[];
}

export function newFeedback({ given }: PullRequest, { comments, ci }: PullRequestReading): NewFeedback {
  return {
    comments: comments.filter(({ id }) => !given.has(id)),
    failures: ci.filter(({ id, outcome }) => outcome === 'failed' && !given.has(id)),
  };
}

export function waitsFor({ ci }: PullRequestReading): string {
  if (ci.some(({ outcome }) => outcome === 'failed')) return 'a passing CI run';
  return ci.some(({ outcome }) => outcome === 'pending') ? 'CI' : 'a review or a merge';
}

/** Two readings have the same fingerprint if the step would do the same about both. */
export function fingerprintOf(pullRequest: PullRequest, reading: PullRequestReading): string {
  const { state, head, base, isUnmergeable } = reading;
  const { comments, failures } = newFeedback(pullRequest, reading);
  const ids = [...comments, ...failures].map(({ id }) => id).sort();
  return [state, head, isUnmergeable ? base : '', waitsFor(reading), ...ids].join(' ');
}

/** The longer a pull request has been quiet, the less often it is read. */
export function nextPollAt(quietSince: number, now: number): number {
  return now + Math.round(Math.min(Math.max((now - quietSince) / 5, FIRST_POLL_MS), SLOWEST_POLL_MS));
}

export function isNamedBot(bots: readonly string[], author: string): boolean {
  return bots.some((bot) => bot.toLowerCase() === author.toLowerCase());
}

export function commentItem(
  { bots }: PullRequest,
  { id, author, text, path, line, hunk }: ReviewComment,
): FeedbackItem {
  const place = path ? ` on ${path}${line ? `:${line}` : ''}` : '';
  const lines = hunk?.trimEnd().split('\n').slice(-HUNK_LINES) ?? [];
  const quoted = lines.map((each) => `    ${each.slice(0, 200)}\n`).join('');
  const cut = text.length > MAX_TEXT ? `${text.slice(0, MAX_TEXT)}\n(The rest is left out for length.)` : text;
  return {
    id,
    label: `a comment by ${author}`,
    text: `${author} commented${place}:\n${quoted}${cut.trim()}`,
    isFromPerson: !isNamedBot(bots, author),
  };
}

export function failureItem({ id, name, summary, url }: CiResult, log?: string): FeedbackItem {
  const parts = [`The CI check "${name}" failed.`, summary?.slice(0, 2000), url, log && `The end of its log:\n${log}`];
  return { id, label: `the failure of ${name}`, text: parts.filter(Boolean).join('\n').trimEnd() };
}

/** The first items, as many as one return has room for, and their text. */
export function composeFeedback(items: readonly FeedbackItem[]): { items: FeedbackItem[]; text: string } {
  let bytes = 0;
  const fitting = items.filter(({ text }, index) => {
    bytes += byteSize({ text });
    return index === 0 || bytes <= MAX_FEEDBACK_BYTES;
  });
  const paragraphs = ['The change is in a pull request, which needs more work.', ...fitting.map(({ text }) => text)];
  return { items: fitting, text: paragraphs.join('\n\n').replaceAll('\r\n', '\n').replaceAll('\0', '') };
}
