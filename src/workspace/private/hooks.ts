import { existsSync } from 'node:fs';
import { cp, mkdir, rm, stat } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { type GitRepo, git, gitList, joinRecords } from '../git/commands.ts';
import { copyUntracked } from './copy-untracked.ts';
import type { WorkspaceLayout } from './layout.ts';
import { type Repository, usersSetting } from './repository.ts';

const HOOK_NAMES = ['pre-commit', 'prepare-commit-msg', 'commit-msg', 'post-commit', 'pre-push'] as const;

export type HookName = (typeof HOOK_NAMES)[number];

/**
 * Copies the user's git hooks to where no agent can write, and returns each by its name. Those that are tracked are
 * taken from the base, so that neither the change nor an uncommitted edit decides how the change is judged.
 */
export async function copyHooks(
  repo: Repository,
  inWorkspace: GitRepo,
  { hooks: copy }: WorkspaceLayout,
  base: string,
): Promise<Map<HookName, string>> {
  await rm(copy, { recursive: true, force: true });
  await mkdir(copy, { recursive: true });
  const chosen = await usersSetting(repo, 'core.hookspath', '--path');
  const source = chosen ? resolve(repo.cwd, chosen) : join(repo.commonDir, 'hooks');
  const inCheckout = relative(repo.cwd, source);
  let dir = join(copy, basename(source));
  if (chosen && !repo.isBare && !/^(\.\.|\.git)(\/|$)/.test(inCheckout) && !isAbsolute(inCheckout)) {
    // Husky keeps generated launchers in `.husky/_`, which run the tracked scripts in the directory above.
    const folder = basename(inCheckout) === '_' ? dirname(inCheckout) : inCheckout;
    await copyUntracked(repo, [`${folder}/**`], copy);
    await copyTracked(inWorkspace, base, folder, copy);
    dir = join(copy, inCheckout);
  } else if ((await stat(source).catch(() => undefined))?.isDirectory()) {
    // A link whose target is gone is no hook.
    await cp(source, dir, { recursive: true, dereference: true, filter: (path) => existsSync(path) });
  }
  const found = new Map<HookName, string>();
  for (const name of HOOK_NAMES) {
    const stats = await stat(join(dir, name)).catch(() => undefined);
    if (stats?.isFile() && stats.mode & 0o111) found.set(name, join(dir, name));
  }
  return found;
}

async function copyTracked(repo: GitRepo, base: string, folder: string, to: string): Promise<void> {
  const rows = await gitList(repo, ['ls-tree', '-r', '-z', '--full-tree', base, '--', folder]);
  const inCopy = { ...repo, cwd: to, env: { ...repo.env, GIT_WORK_TREE: to, GIT_INDEX_FILE: join(to, '.index') } };
  await git(inCopy, ['update-index', '--add', '-z', '--index-info'], joinRecords(rows));
  await git(inCopy, ['checkout-index', '--all', '--force']);
}
