import type { RunOrigin } from '../../../run/events.ts';
import type { Approval } from '../../../run/landing.ts';
import { headlineOf } from '../../../run/title.ts';
import { runLabel } from '../../../workflow/full-name.ts';

const MAX_SUBJECT = 72;

/** A task's first line, as a commit message. A long one is cut for the subject, and follows whole. */
export function messageOfTask(task: string, { item }: Pick<RunOrigin, 'item'>): string | undefined {
  const line = headlineOf(/^https?:/.test(item ?? '') ? withoutReferences(task) : task);
  if (!line || line.length <= MAX_SUBJECT) return line;
  const subject = [...line]
    .slice(0, MAX_SUBJECT - 2)
    .join('')
    .replace(/\s+\S*$/, '');
  return `${subject}...\n\n${line}`;
}

/** Anyone may have written an issue's title, and a forge acts on `closes #6` or `@name` in a commit or a pull request. */
function withoutReferences(text: string): string {
  return text
    .replace(/(?:[#!]|\bGH-|\/(?:issues|pulls?)\/)(\d+)/gi, ' no. $1')
    .replace(/(?<!\w)@(?=\w)/g, '')
    .replace(/ +/g, ' ');
}

export function withTrailers(message: string, { name, id }: RunOrigin, approval?: Approval): string {
  const round = approval?.node.rounds.at(-1);
  const trailers = [
    ['Reprise-Run', runLabel({ name, id })],
    ['Reviewed-by', round?.decision?.actor.name],
    ['Reprise-Round', round?.number],
  ].flatMap(([key, value]) => (value ? `${key}: ${String(value).replace(/\s+/g, ' ')}\n` : []));
  return `${message.trim().replaceAll('\r\n', '\n')}\n\n${trailers.join('')}`;
}
