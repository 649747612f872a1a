import type { EvidenceTree } from '../../run/evidence.ts';
import { askGit, type GitRepo, tryGit } from '../git/commands.ts';
import { type AttemptHistory, clonedAt, findUpstream } from '../git/history.ts';
import { objectSizes } from '../git/objects.ts';
import { mergeTrees } from '../snapshot/merge-trees.ts';
import type { Scratch } from '../snapshot/scratch.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';
import { treeAtCommit, withNewRepositories } from '../snapshot/snapshot.ts';
import type { TreePair } from '../storage/save-trees.ts';
import type { WorkStart } from './start-of-work.ts';

/** The trees that a round's change is compared with. */
export interface Baseline extends Pick<EvidenceTree, 'base' | 'before' | 'upstream'> {
  readonly start: string;
  readonly committed: string;
  /** The pairs to save, so that these trees can be compared with those of earlier rounds. */
  readonly pairs: readonly TreePair[];
}

/** Of this run's start of work and another's, the one that came first. */
export async function earlierStart(repo: GitRepo, own?: WorkStart, other?: WorkStart): Promise<WorkStart | undefined> {
  // A run that has been moved may find another repository under the same path.
  if (!other || (other.base && !(await exists(repo, other.base)))) return own;
  if (!own) return other;
  if (own.startedAt && other.startedAt) return own.startedAt <= other.startedAt ? own : other;
  if (!own.base || !other.base) return own.base ? other : own;
  return (await tryGit(repo, ['merge-base', '--is-ancestor', own.base, other.base])).exitCode === 0 ? own : other;
}

async function exists(repo: GitRepo, ...objects: readonly string[]): Promise<boolean> {
  return (await objectSizes(repo, objects)).size === new Set(objects).size;
}

/** The start of work, plus what has since come from a base branch or a newly cloned repository. */
export async function baselineOf(
  scratch: Scratch,
  shadow: string,
  snapshot: Snapshot,
  noted: WorkStart | undefined,
  attempts: readonly AttemptHistory[],
): Promise<Baseline> {
  const { repo, head } = snapshot;
  const inShadow = scratch.inShadow(shadow);
  const from = await withTrees(inShadow, snapshot, noted);
  const { base, before } = from;
  const upstream = head && base ? await findUpstream(repo, head, base, from.baseBranches, attempts) : undefined;
  const [was, now] = [from.upstream?.commit, upstream?.commit];
  const fork = base && was !== now ? await askGit(repo, ['merge-base', base, now ?? was ?? base]) : undefined;
  const update = async (tree: string): Promise<string> =>
    withNewRepositories(
      inShadow,
      snapshot,
      fork ? await mergeTrees(scratch, inShadow, [tree, was ?? fork, now ?? fork]) : tree,
    );

  const start = await update(from.start);
  const committed = from.committed === from.start ? start : await update(from.committed);
  const pairs: TreePair[] = [
    [from.start, start],
    [committed, start],
  ];
  // Without a commit in common, nothing was left out of the change.
  return { base, before, start, committed, upstream: fork || was === now ? upstream : undefined, pairs };
}

async function withTrees(
  inShadow: GitRepo,
  snapshot: Snapshot,
  noted?: WorkStart,
): Promise<WorkStart & { start: string; committed: string }> {
  const { start, committed = start } = noted ?? {};
  if (start && committed && (await exists(inShadow, start, committed))) return { ...noted, start, committed };
  // With no note, the checkout did not exist when the agent began, so the agent cloned or created it.
  const base = noted ? noted.base : await clonedAt(snapshot.repo);
  const tree = await treeAtCommit(snapshot, base);
  return { base, before: noted ? undefined : tree, start: tree, committed: tree };
}

/** Applies what has since come from a base branch to each earlier round's tree. Keyed by that round's tree. */
export async function carryRounds(
  scratch: Scratch,
  shadow: string,
  start: string,
  earlier: readonly EvidenceTree[],
): Promise<Record<string, string>> {
  const carried: Record<string, string> = {};
  for (const round of earlier.filter((each) => each.start !== start)) {
    const sides = [round.tree, round.start ?? round.base, start] as const;
    // If the objects for the merge are gone, the rounds are compared as they are, which hides nothing.
    const merged = await mergeTrees(scratch, scratch.inShadow(shadow), sides).catch(() => undefined);
    if (merged) carried[round.tree] = merged;
  }
  return carried;
}
