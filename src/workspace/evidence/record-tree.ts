import { join } from 'node:path';
import type { EvidenceTree } from '../../run/evidence.ts';
import { messageOf } from '../../values/failure.ts';
import type { Variables } from '../../values/scope.ts';
import type { Checkout } from '../git/find-checkout.ts';
import { commitsSince, currentBranch } from '../git/history.ts';
import { Scratch } from '../snapshot/scratch.ts';
import { objectDirectories, takeSnapshot } from '../snapshot/snapshot.ts';
import { MAX_SAVED_BYTES, saveTrees, type TreePair } from '../storage/save-trees.ts';
import { ensureShadowRepo, setAlternates, shadowRepoPath } from '../storage/shadow-repo.ts';
import { changedByOthers, readAttemptNotes } from './attempt-notes.ts';
import { baselineOf, carryRounds, earlierStart } from './baseline.ts';
import { flagFiles, sampleOf } from './flag-files.ts';
import { startOfWork, type WorkStart } from './start-of-work.ts';

const CHANGED_FILES = { fileBytes: MAX_SAVED_BYTES, totalBytes: 4 * MAX_SAVED_BYTES };
const MAX_COMMITS = 100;

export interface TreeRequest {
  /** This run's evidence directory. */
  readonly dir: string;
  /** A file that holds one of these is withheld. */
  readonly secrets: Variables;
  /** The trees of the task's earlier rounds. */
  readonly earlier?: readonly EvidenceTree[];
  readonly signal: AbortSignal;
}

/** The start of work in a checkout, as another run noted it. */
export interface KnownStart extends WorkStart {
  /** Files that may hold a secret which this run lacks. */
  readonly suspects?: readonly string[];
}

/** Records a working tree, and leaves the user's repository as it was. `leftOut` says what could not be read. */
export function recordTree(
  request: TreeRequest,
  checkout: Checkout,
  known?: KnownStart,
): Promise<{ tree: EvidenceTree; leftOut: readonly string[] }> {
  const { dir, secrets, signal } = request;
  return Scratch.use(signal, async (scratch) => {
    const shadow = await ensureShadowRepo(dir, checkout, signal);
    await scratch.addAlternate(join(shadow, 'objects'));
    const snapshot = await takeSnapshot(scratch, checkout, { writes: CHANGED_FILES });
    const { tree, head, repo } = snapshot;
    await setAlternates(join(shadow, 'objects'), objectDirectories(snapshot));
    const noted = await earlierStart(repo, await startOfWork(dir, checkout.root), known);
    const attempts = await readAttemptNotes(dir, repo);
    const baseline = await baselineOf(scratch, shadow, snapshot, noted, attempts);
    const { base, before, start, committed, upstream } = baseline;
    const pairs: TreePair[] = [...baseline.pairs, [start, tree]];
    const suspects = known?.suspects;
    const saved = await saveTrees(scratch, shadow, { pairs, secrets, tree, suspects, searchesUnchanged: true });

    const leftOut = [...snapshot.leftOut];
    const commits = head
      ? await commitsSince(repo, head, base, upstream).catch((error) => {
          leftOut.push(`its commits cannot be listed: ${messageOf(error)}`);
          return [];
        })
      : [];
    // The attempts of a run that recorded the checkout for itself left no notes here.
    const byOthers = (paths: readonly string[]): string[] =>
      known ? [] : changedByOthers(paths, attempts, noted?.startedAt);
    const recorded: EvidenceTree = {
      checkout: checkout.root,
      ...{ tree, head, base, before, start, upstream },
      startedAt: noted?.startedAt,
      branch: await currentBranch(repo),
      committed: committed === start ? undefined : committed,
      commits: commits.length > 0 ? sampleOf(commits, MAX_COMMITS) : undefined,
      flagged: await flagFiles({ snapshot, inShadow: scratch.inShadow(shadow), baseline, commits, saved, byOthers }),
    };
    return { tree: await withCarriedRounds(request, recorded), leftOut };
  });
}

/** Prepares the comparison with each earlier round, so that it leaves out what came from a base branch in between. */
export async function withCarriedRounds(
  { dir, secrets, earlier = [], signal }: TreeRequest,
  at: EvidenceTree,
): Promise<EvidenceTree> {
  const { checkout, start, tree } = at;
  const others = earlier.filter((each) => each.checkout === checkout && each.start !== start);
  if (!start || others.length === 0) return at;
  const shadow = await shadowRepoPath(dir, checkout);
  return Scratch.use(signal, async (scratch) => {
    await scratch.addAlternate(join(shadow, 'objects'));
    const carried = await carryRounds(scratch, shadow, start, others);
    await saveTrees(scratch, shadow, { pairs: Object.values(carried).map((from) => [from, tree]), secrets });
    return { ...at, carried };
  });
}
