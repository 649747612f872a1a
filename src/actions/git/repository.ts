import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { Failure } from '../../values/failure.ts';
import type { JsonObject } from '../../values/json.ts';
import { withLock } from '../../workspace/storage/lock.ts';
import type { ActionResult, Attempt } from '../action.ts';
import { physicalPath } from '../paths.ts';
import { Git } from './git.ts';

/** An entry of `git worktree list`. */
export interface Worktree {
  /** With symlinks resolved. */
  readonly path: string;
  readonly head?: string;
  /** Absent when `HEAD` is detached. */
  readonly branch?: string;
  /** The primary working tree, or a bare repository itself. */
  readonly isPrimary: boolean;
  /** Its directory, or the `.git` file in it, is gone. */
  readonly isStale: boolean;
  /** Git was killed while it made this worktree. */
  readonly isUnfinished: boolean;
  readonly isLocked: boolean;
}

export interface Repository {
  /** The top of the nearest working tree, or a bare repository's directory. */
  readonly root: string;
  readonly commonDir: string;
  readonly git: Git;
  readonly worktrees: readonly Worktree[];
}

/** Runs a worktree operation under the lock of the step's repository, and publishes what it returns. */
export async function inRepository(
  operation: string,
  target: { readonly branch?: string; readonly path?: string },
  attempt: Attempt,
  work: (repository: Repository) => Promise<JsonObject>,
): Promise<ActionResult> {
  let directory = attempt.cwd;
  try {
    const { root, commonDir, isLinked } = await discover(attempt);
    directory = root;
    const git = new Git(attempt, root);
    if (target.branch !== undefined) await checkBranchName(git, target.branch);
    if (target.path && /[\n\0]/.test(target.path)) throw new Failure('the path holds a line break or a null byte');
    return await withLock(join(commonDir, 'reprise-worktree-mutex'), attempt.signal, async () => {
      const worktrees = await listWorktrees(git, isLinked ? undefined : root);
      return { outputs: await work({ root, commonDir, git, worktrees }) };
    });
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    const named = [target.branch && `branch "${target.branch}"`, target.path && `path "${target.path}"`];
    const message = `${operation} of ${named.filter(Boolean).join(' and ')} in ${directory}: ${error.message}`;
    attempt.stderr(`${message}\n`);
    throw new Failure(message);
  }
}

export async function worktreeAt({ worktrees }: Repository, path: string): Promise<Worktree | undefined> {
  const physical = await physicalPath(path);
  return worktrees.find((worktree) => worktree.path === physical);
}

export function describeBranch({ branch }: Worktree): string {
  return branch === undefined ? 'branch (none: its HEAD is detached)' : `branch "${branch}"`;
}

async function discover(attempt: Attempt): Promise<{ root: string; commonDir: string; isLinked: boolean }> {
  let directory = await physicalPath(attempt.cwd);
  while (!existsSync(directory)) directory = dirname(directory);
  const git = new Git(attempt, directory);
  const facts = await git.run(['rev-parse', '--is-bare-repository', '--git-dir', '--git-common-dir'], 'no repository');
  const [isBare, gitDir = '', common = ''] = facts.split('\n');
  const commonDir = resolve(directory, common);
  const root = isBare === 'true' ? commonDir : await git.run(['rev-parse', '--show-toplevel'], 'no working tree');
  return { root, commonDir, isLinked: resolve(directory, gitDir) !== commonDir };
}

async function checkBranchName(git: Git, branch: string): Promise<void> {
  const isReserved = /^-|^HEAD$|^@$|\0/.test(branch);
  if (isReserved || (await git.ask(['check-ref-format', `refs/heads/${branch}`])) === undefined) {
    throw new Failure('invalid branch name');
  }
}

/** `primaryPath` corrects Git, which lists a submodule's primary tree under the path of its Git directory. */
async function listWorktrees(git: Git, primaryPath: string | undefined): Promise<Worktree[]> {
  const records = (await git.run(['worktree', 'list', '--porcelain'])).split('\n\n');
  return Promise.all(
    records.map(async (record, index) => {
      const field = (name: string): string | undefined =>
        record
          .split('\n')
          .find((line) => line === name || line.startsWith(`${name} `))
          ?.slice(name.length + 1);
      const isPrimary = index === 0;
      const path = await physicalPath((isPrimary && primaryPath) || (field('worktree') ?? ''));
      const isUnfinished = field('locked') === 'initializing';
      return {
        path,
        head: field('HEAD'),
        branch: field('branch')?.replace(/^refs\/heads\//, ''),
        isPrimary,
        isStale: !isPrimary && !existsSync(join(path, '.git')),
        isUnfinished,
        isLocked: field('locked') !== undefined && !isUnfinished,
      };
    }),
  );
}
