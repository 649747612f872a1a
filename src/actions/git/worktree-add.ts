import { createHash } from 'node:crypto';
import { lstat, readdir, stat } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { Failure } from '../../values/failure.ts';
import type { ActionResult, Attempt } from '../action.ts';
import { ifPresent } from '../paths.ts';
import type { AddInputs } from './actions.ts';
import type { Git } from './git.ts';
import { describeBranch, inRepository, type Repository, type Worktree, worktreeAt } from './repository.ts';

export function addWorktree(inputs: AddInputs, attempt: Attempt): Promise<ActionResult> {
  const branch = inputs.branch ?? generatedBranch(attempt);
  return inRepository('git.worktree.add', { branch, path: inputs.path }, attempt, async (repository) => {
    const { root, git } = repository;
    const path = inputs.path === undefined ? join(`${root}.worktrees`, branch) : resolve(root, inputs.path);
    const reused = await findReusable(repository, branch, path);
    if (reused) return { path, branch, commit: reused.head ?? '', worktree_created: false, branch_created: false };

    await checkVacant(path);
    const isNew = (await git.commitOf(`refs/heads/${branch}`)) === undefined;
    if (isNew) {
      if (inputs.branch !== undefined && !inputs.create_branch) {
        throw new Failure(`branch "${branch}" does not exist; set create_branch: true to create it`);
      }
      await git.run(['branch', '--no-track', '--', branch, await resolveBase(git, inputs.base ?? 'HEAD')]);
    }
    await git.run(['worktree', 'add', '--quiet', '--', path, branch]);
    const commit = await git.in(path).run(['rev-parse', '--verify', 'HEAD']);
    return { path, branch, commit, worktree_created: true, branch_created: isNew };
  });
}

/** The same on every attempt of a step, and different for each run, step and loop item. */
function generatedBranch({ run, step, scope }: Attempt): string {
  const identity = JSON.stringify([run.name, run.id, step.name, scope.item?.index]);
  const label = (step.id ?? step.name).replace(/\W+/g, '-').slice(0, 40).replace(/^-|-$/g, '') || 'step';
  return `dagu/${label}-${createHash('sha256').update(identity).digest('hex').slice(0, 16)}`;
}

/** The branch's worktree at `path`, if there is one. Fails if the branch or the path belongs to another worktree. */
async function findReusable(repository: Repository, branch: string, path: string): Promise<Worktree | undefined> {
  const here = await worktreeAt(repository, path);
  if (here?.branch === branch && !here.isPrimary) {
    if (!here.isStale && !here.isUnfinished) return here;
    throw new Failure(`stale registration at ${path}; clear it with git.worktree.remove`);
  }
  const holder = repository.worktrees.find((worktree) => worktree.branch === branch);
  if (holder) throw new Failure(`branch "${branch}" is already checked out at ${holder.path}`);
  if (here) throw new Failure(`${path} is already registered for ${describeBranch(here)}`);
  return undefined;
}

async function checkVacant(path: string): Promise<void> {
  const found = await ifPresent(lstat(path)).catch((error) => {
    throw new Failure(`a parent of ${path} is not a directory that can be entered: ${error.code}`);
  });
  if (!found) return;
  if (!(await ifPresent(stat(path)))?.isDirectory()) throw new Failure(`${path} is not a directory`);
  if ((await readdir(path)).length > 0) throw new Failure(`${path} is not empty`);
}

async function resolveBase(git: Git, base: string): Promise<string> {
  const refs = ['heads', 'remotes/origin', 'tags', 'remotes'].map((kind) => `refs/${kind}/${base}`);
  const isExact = /^(HEAD|[\da-f]{40}|[\da-f]{64}|refs\/.+)$/i.test(base);
  const isShortHash = /^[\da-f]{4,}$/i.test(base);
  for (const name of isExact ? [base, ...refs] : isShortHash ? [...refs, base] : refs) {
    const commit = await git.commitOf(name);
    if (commit) return commit;
  }
  throw new Failure(`base "${base}" does not resolve to a local commit`);
}
