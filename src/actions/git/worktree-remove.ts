import { rmdir } from 'node:fs/promises';
import { resolve } from 'node:path';
import { Failure } from '../../values/failure.ts';
import type { ActionResult, Attempt } from '../action.ts';
import { isWithin } from '../paths.ts';
import type { RemoveInputs } from './actions.ts';
import type { Git } from './git.ts';
import { describeBranch, inRepository, type Repository, type Worktree, worktreeAt } from './repository.ts';

export function removeWorktree(inputs: RemoveInputs, attempt: Attempt): Promise<ActionResult> {
  return inRepository('git.worktree.remove', inputs, attempt, async (found) => {
    const path = inputs.path && resolve(found.root, inputs.path);
    const named = await findTarget(found, inputs.branch, path);
    // `branch` alone means that branch's linked worktree. The primary checkout's branch has none, so nothing is
    // removed.
    const target = named?.isPrimary && !path && !inputs.delete_branch ? undefined : named;
    // From inside the target, its own HEAD would make any branch look merged, and the directory is about to go.
    const git = target?.path === found.root ? found.git.in(found.commonDir) : found.git;
    const repository = { ...found, git };

    if (target) await checkRemovable(repository, target, inputs.force);
    const toDelete = await branchToDelete(repository, target, inputs);
    if (target) await unregister(git, target, inputs.force);
    if (toDelete) await git.run(['branch', '--quiet', '-D', '--', toDelete]);
    return {
      path: path ?? target?.path ?? '',
      branch: target?.branch ?? inputs.branch ?? '',
      worktree_removed: target !== undefined,
      branch_deleted: toDelete !== undefined,
    };
  });
}

async function findTarget(repository: Repository, branch?: string, path?: string): Promise<Worktree | undefined> {
  const byBranch = branch ? repository.worktrees.find((worktree) => worktree.branch === branch) : undefined;
  if (!path) return byBranch;
  const byPath = await worktreeAt(repository, path);
  if (!branch || (byPath ? byPath.branch === branch : !byBranch)) return byPath;
  const facts = [
    byPath && `${path} is registered for ${describeBranch(byPath)}`,
    byBranch && `branch "${branch}" is checked out at ${byBranch.path}`,
  ];
  throw new Failure(`branch and path identify different worktrees: ${facts.filter(Boolean).join(', and ')}`);
}

async function checkRemovable({ git, worktrees }: Repository, target: Worktree, force: boolean): Promise<void> {
  const { path, branch, head } = target;
  if (target.isPrimary) {
    throw new Failure(`refusing to remove primary working tree: ${describeBranch(target)} is checked out at ${path}`);
  }
  if (target.isLocked) throw new Failure(`${path} is locked; unlock it with git worktree unlock`);
  if (target.isStale) return;
  const nested = worktrees.find((other) => other !== target && !other.isStale && isWithin(path, other.path));
  if (nested) throw new Failure(`${path} holds another worktree, ${nested.path}; remove that first`);
  if (!force && (await git.in(path).run(['status', '--porcelain', '-unormal', '--ignore-submodules=none']))) {
    throw new Failure(`${path} has uncommitted changes; commit them, or set force: true to discard them`);
  }
  if (!branch && !target.isUnfinished && !(await git.run(['for-each-ref', '--count=1', `--contains=${head}`]))) {
    throw new Failure(`${path} is detached at ${head}, which no branch or tag holds; put a branch on it first`);
  }
}

async function branchToDelete(
  { git, worktrees }: Repository,
  target: Worktree | undefined,
  { branch, delete_branch, force_delete_branch }: RemoveInputs,
): Promise<string | undefined> {
  const tip = delete_branch && (await git.commitOf(`refs/heads/${branch}`));
  if (!tip) return undefined;
  const holder = worktrees.find((worktree) => worktree !== target && worktree.branch === branch);
  if (holder) throw new Failure(`branch "${branch}" is checked out at ${holder.path}`);
  if (!force_delete_branch && (await git.ask(['merge-base', '--is-ancestor', tip, 'HEAD'])) === undefined) {
    throw new Failure(`branch "${branch}" is not merged into repository HEAD; merge it, or set force_delete_branch`);
  }
  return branch;
}

async function unregister(git: Git, target: Worktree, force: boolean): Promise<void> {
  // Git refuses a stale registration whose directory has been made anew. One that holds files is left to that refusal.
  if (target.isStale) await rmdir(target.path).catch(() => {});
  const forcing = target.isUnfinished ? ['--force', '--force'] : force ? ['--force'] : [];
  await git.run(['worktree', 'remove', ...forcing, '--', target.path]);
}
