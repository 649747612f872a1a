import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { BoundTree } from '../../run/events.ts';
import type { CheckoutDrift } from '../../run/evidence.ts';
import { asUtf8 } from '../git/commands.ts';
import { findCheckout } from '../git/find-checkout.ts';
import { currentBranch } from '../git/history.ts';
import { differences, filePaths } from '../git/objects.ts';
import { Scratch } from '../snapshot/scratch.ts';
import { takeSnapshot } from '../snapshot/snapshot.ts';
import { shadowRepoPath } from '../storage/shadow-repo.ts';

/**
 * How a checkout on this machine differs from its record; undefined if it does not. It needs no secrets and stores
 * nothing. It throws if git cannot read the checkout.
 */
export async function checkoutDrift(
  evidenceDir: string,
  recorded: BoundTree,
  signal: AbortSignal = new AbortController().signal,
): Promise<CheckoutDrift | undefined> {
  const checkout = existsSync(recorded.checkout) ? await findCheckout(recorded.checkout, signal) : undefined;
  if (checkout?.root !== recorded.checkout) return { checkout: recorded.checkout, isGone: true, paths: [] };
  // 0.1.0 recorded what `git add --all` stages, and no branch.
  const isOld = recorded.start === undefined;
  return Scratch.use(signal, async (scratch) => {
    await scratch.addAlternate(join(await shadowRepoPath(evidenceDir, recorded.checkout), 'objects'));
    const { repo, files, tree: whole } = await takeSnapshot(scratch, checkout, { trustsIndexFlags: isOld });
    const tree = isOld ? files : whole;
    const now = await currentBranch(repo);
    const branch = !isOld && now !== recorded.branch ? { was: recorded.branch, now } : undefined;
    if (tree === recorded.tree && !branch) return undefined;
    const paths = filePaths(await differences(repo, recorded.tree, tree).catch(() => [])).map(asUtf8);
    return { checkout: recorded.checkout, tree, paths, ...(branch && { branch }) };
  });
}
