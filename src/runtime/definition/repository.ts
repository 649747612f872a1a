import { existsSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { absolutePath } from '../../settings/home.ts';
import { repositoryNote } from '../../workspace/private/layout.ts';
import type { Host } from '../host/host.ts';
import { hashOf } from '../host/ids.ts';
import { readPointer, realPath } from './disk.ts';

const WORKFLOWS_DIR = '.reprise/workflows';

const MAX_TAG_FOLDER = 24;
const STICKY_BIT = 0o1000;

/** A git repository, seen through one of its checkouts. It is found without git, since every command looks for one. */
export interface Repository {
  /** The main checkout, which its linked worktrees and its runs' workspaces share. */
  readonly root: string;
  /** What the full names of its workflows end in. */
  readonly tag: string;
  /** The checkout whose files are read, and that `.` means in them. */
  readonly checkout: string;
}

/** The repository that holds a directory. In a run's workspace it is the user's checkout, which no agent has edited. */
export function repositoryAround(directory: string, host: Host): Repository | undefined {
  const userHome = realPath(absolutePath('~', host.variables));
  for (let dir = realPath(directory); dir !== dirname(dir); dir = dirname(dir)) {
    const origin = workspaceOrigin(dir);
    if (origin) return repositoryAt(origin);
    if (!existsSync(join(dir, '.git'))) continue;
    // A repository of dotfiles encloses every directory of its user, and anybody could have made one in `/tmp`.
    return dir === userHome || statSync(dir).mode & STICKY_BIT ? undefined : repositoryAt(dir);
  }
  return undefined;
}

/** The repository in whose `.reprise/workflows/` a file lies. A folder that is a home's workflows directory has none. */
export function repositoryOfFile(file: string, { settings }: Host): Repository | undefined {
  const at = file.lastIndexOf(`/${WORKFLOWS_DIR}/`);
  if (at <= 0) return undefined;
  const checkout = realPath(file.slice(0, at));
  const dir = realPath(join(checkout, WORKFLOWS_DIR));
  if (!existsSync(join(checkout, '.git')) || settings.paths.workflowDirs.map(realPath).includes(dir)) return undefined;
  return repositoryAt(checkout);
}

export function workflowsOf({ checkout }: Repository): string {
  return join(checkout, WORKFLOWS_DIR);
}

function repositoryAt(checkout: string): Repository {
  const root = workspaceOrigin(checkout) ?? mainCheckout(checkout);
  const folder = basename(root)
    .normalize('NFD')
    .replace(/\p{Mark}/gu, '')
    .replace(/[^\w.-]+/g, '-');
  return { root, checkout, tag: `${folder.slice(0, MAX_TAG_FOLDER)}-${hashOf(root).slice(0, 6)}` };
}

/** The `.git` of a linked worktree is a file that leads to the common git directory. A submodule's leads to its own. */
function mainCheckout(checkout: string): string {
  const link = readPointer(join(checkout, '.git'));
  if (!link) return checkout;
  const gitDir = resolve(checkout, link.replace(/^gitdir: /, ''));
  const common = readPointer(join(gitDir, 'commondir'));
  return common ? checkoutOf(resolve(gitDir, common)) : checkout;
}

/** The repository that a workspace was made from, if the directory is one. */
function workspaceOrigin(dir: string): string | undefined {
  const common = basename(dir) === 'checkout' && readPointer(repositoryNote(dirname(dirname(dir))));
  return common ? checkoutOf(common) : undefined;
}

/** A bare repository has no main checkout, and stands for itself. A submodule's git directory names its checkout. */
function checkoutOf(commonDir: string): string {
  if (basename(commonDir) === '.git') return realPath(dirname(commonDir));
  const [, worktree = '.'] = /^\s*worktree = (.+)$/m.exec(readPointer(join(commonDir, 'config')) ?? '') ?? [];
  return realPath(resolve(commonDir, worktree));
}
