import type { OpenedPullRequest } from '../run/pull-request.ts';
import { isNamedBot } from '../run/pull-request-feedback.ts';
import type { PullRequestReading } from '../run/pull-request-reading.ts';
import type { Forge } from './forge.ts';

/** All that a run acts on. One request at a time, as forges ask. */
export async function readPullRequest(
  forge: Forge,
  { number, bots }: Pick<OpenedPullRequest, 'number' | 'bots'>,
): Promise<PullRequestReading> {
  const pull = await forge.pullRequest(number);
  if (pull.state !== 'open') return { ...pull, comments: [], outsiders: [], ci: [] };
  const all = (await forge.comments(number)).filter(({ text }) => text.trim());
  const outsiders: string[] = [];
  for (const author of new Set(all.map((comment) => comment.author)))
    if (!isNamedBot(bots, author) && !(author && (await forge.canWrite(author)))) outsiders.push(author);
  const comments = all.filter(({ author }) => !outsiders.includes(author));
  return { ...pull, comments, outsiders, ci: await forge.ciResults(pull.head) };
}
