import type { Forge } from '../../../forge/forge.ts';
import { authorBefore } from '../../../run/landing.ts';
import type { PullRequest } from '../../../run/pull-request.ts';
import {
  commentItem,
  composeFeedback,
  type FeedbackItem,
  failureItem,
  MAX_UNATTENDED_RETURNS,
  newFeedback,
} from '../../../run/pull-request-feedback.ts';
import type { PullRequestReading } from '../../../run/pull-request-reading.ts';
import type { Revision } from '../../../run/workspace.ts';
import type { PullRequestBranch } from '../../../workspace/private/pull-request-branch.ts';
import type { Rebased } from '../../../workspace/private/rebase.ts';
import type { RunRefs } from '../../../workspace/private/run-refs.ts';
import type { RemoteTarget, Target } from '../../../workspace/private/target.ts';
import type { PrivateCheckouts } from '../../context/engine.ts';
import type { StepAttempt } from '../../context/step-attempt.ts';
import type { RunWorkspace } from './run-workspace.ts';

/** What one attempt of a step with a pull request works with. */
export interface Proposal {
  readonly attempt: StepAttempt;
  readonly git: PrivateCheckouts;
  readonly workspace: RunWorkspace;
  readonly refs: RunRefs;
  readonly forge: Forge;
  readonly branch: PullRequestBranch;
  /** The branch that the pull request goes into. */
  readonly into: RemoteTarget;
  readonly change: Revision;
  readonly isApproved: boolean;
  readonly task: string;
  readonly message: string;
  /** Checks, commits and pushes a change. Returns the commit, unless the branch would not change. */
  landOn(target: Target, change: Revision): Promise<string | undefined>;
}

/**
 * Ends the attempt with whatever is new for the agent, who then works on the pull request's latest commit. If that has
 * to be left to a person, it returns what the pull request waits for.
 */
export async function returnFeedback(
  proposal: Proposal,
  pullRequest: PullRequest,
  reading: PullRequestReading,
): Promise<string | undefined> {
  const { attempt, git, refs, forge, branch } = proposal;
  const { state, node } = attempt.work;
  const { comments, failures } = newFeedback(pullRequest, reading);
  if (comments.length + failures.length === 0 && !reading.isUnmergeable) return undefined;
  if (state.agent || !authorBefore(state, node)) return undefined;
  const head = await branch.tip();
  // A forge learns of a push a moment later, and until then speaks of the commit before it.
  if (head !== reading.head) return undefined;
  await git.checkSupported(refs.repo, head);

  const merge = reading.isUnmergeable ? await conflictWithBase(proposal, pullRequest, head) : undefined;
  const found: FeedbackItem[] = [
    ...(merge ? [merge.item] : []),
    ...comments.map((each) => commentItem(pullRequest, each)),
  ];
  for (const failure of failures) found.push(failureItem(failure, await forge.logOf(head, failure)));
  if (found.length === 0) return undefined;
  const { items, text } = composeFeedback(found);
  const isFromPerson = found.some((item) => item.isFromPerson);
  if (!isFromPerson && !proposal.isApproved && pullRequest.unattendedReturns >= MAX_UNATTENDED_RETURNS)
    return `a person's comment, since the work has gone back ${MAX_UNATTENDED_RETURNS} times without one`;

  const { base, tree, conflicts } = merge?.files ?? {
    base: head,
    tree: await git.treeOf(refs.repo, head),
    conflicts: [],
  };
  attempt.conflicted = { base, tree, conflicts };
  attempt.feedback = text;
  const given = { ids: items.map(({ id }) => id), isFromPerson, merging: merge && { head, base } };
  const error = `the pull request got ${[...new Set(items.map(({ label }) => label))].join(', ')}`;
  attempt.ending = { outcome: 'failed', exitCode: 1, error, given };
  return undefined;
}

/** The pull request's files merged with its base, if git cannot do that alone. */
async function conflictWithBase(
  { git, refs, workspace, branch, into }: Proposal,
  { given }: PullRequest,
  head: string,
): Promise<{ files: Rebased; item: FeedbackItem } | undefined> {
  const { directory } = workspace;
  const base = await into.tip();
  const id = `conflict:${head}:${base}`;
  if (given.has(id)) return undefined;
  await git.checkSupported(refs.repo, base);
  const change = { base: await branch.mergeBase(head, base), tree: await git.treeOf(refs.repo, head) };
  const files = await directory.exclusively(async () => {
    const merged = await git.rebase(directory, change, base);
    if (merged.conflicts.length > 0) await workspace.store(base, merged.tree);
    return merged;
  });
  if (files.conflicts.length === 0) return undefined;
  const advice =
    'The files now hold both sides. Resolve each conflict, keeping the intent of both, and leave no markers.';
  const text = `It conflicts with ${into.name}.\n${files.messages.slice(0, 4000)}\n${advice}`;
  return { files, item: { id, label: `a conflict with ${into.name}`, text } };
}
