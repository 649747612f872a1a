import type { EvidenceTree } from '../../run/evidence.ts';
import type { Variables } from '../../values/scope.ts';
import { type Checkout, checkoutsAt } from '../git/find-checkout.ts';
import { type BranchTips, baseBranches, headOf } from '../git/history.ts';
import { keepOutOfGit, Scratch } from '../snapshot/scratch.ts';
import { takeSnapshot, treeAtCommit } from '../snapshot/snapshot.ts';
import { saveTrees } from '../storage/save-trees.ts';
import { ensureShadowRepo, readNote, shadowRepoPath, writeNote } from '../storage/shadow-repo.ts';

/** Edits that were already uncommitted would be copied again by every run, so the limits are low. */
const EARLIER_EDITS = { fileBytes: 2 ** 20, totalBytes: 8 * 2 ** 20 };

/** How a checkout stood before the first agent began. Of work that began under 0.1.0, only `base` is known. */
export interface WorkStart
  extends Pick<EvidenceTree, 'base' | 'startedAt' | 'before' | 'start' | 'committed' | 'upstream'> {
  readonly baseBranches?: BranchTips;
}

/**
 * Notes the state of the checkouts at `cwd` before the first agent begins, once in each evidence directory. A review
 * counts from there, so that it includes the agent's commits and sets earlier edits apart.
 */
export async function noteStartOfWork(
  dirs: readonly string[],
  cwd: string,
  signal: AbortSignal,
  secrets: Variables = new Map(),
): Promise<void> {
  // The round reports a checkout that cannot be read; it must not keep the agent from working.
  for (const checkout of dirs.length > 0 ? await checkoutsAt(cwd, signal).catch(() => []) : []) {
    const lacking: string[] = [];
    for (const dir of dirs) if (!(await startOfWork(dir, checkout.root))) lacking.push(dir);
    if (lacking.length === 0) continue;
    const head = await headOf({ cwd: checkout.root, signal });
    await noteTrees(lacking, checkout, secrets, signal).catch(() => signal.throwIfAborted());
    // Of two agents that begin at once, the later may already see the other's edits. So the first note stays.
    for (const dir of lacking) await writeNote(`${await shadowRepoPath(dir, checkout.root)}.start`, head ?? '', 'keep');
  }
}

function noteTrees(
  dirs: readonly string[],
  checkout: Checkout,
  secrets: Variables,
  signal: AbortSignal,
): Promise<void> {
  return Scratch.use(signal, async (scratch) => {
    const startedAt = Date.now();
    const snapshot = await takeSnapshot(scratch, checkout, { writes: EARLIER_EDITS });
    const { tree, head, repo } = snapshot;
    const committed = await treeAtCommit(snapshot, head);
    const tips = await baseBranches(repo);
    const note: WorkStart = { startedAt, before: tree, start: tree, committed, baseBranches: tips };
    for (const dir of dirs) {
      await keepOutOfGit(dir);
      const shadow = await ensureShadowRepo(dir, checkout, signal);
      await scratch.addAlternate(`${shadow}/objects`);
      await saveTrees(scratch, shadow, { pairs: [[committed, tree]], secrets, tree });
      await writeNote(`${shadow}.before`, JSON.stringify(note), 'keep');
    }
  });
}

/** Undefined when no agent of this run found a checkout there. */
export async function startOfWork(dir: string, checkout: string): Promise<WorkStart | undefined> {
  const shadow = await shadowRepoPath(dir, checkout);
  const base = await readNote(`${shadow}.start`);
  if (base === undefined) return undefined;
  return { ...JSON.parse((await readNote(`${shadow}.before`)) ?? '{}'), base: base || undefined };
}
