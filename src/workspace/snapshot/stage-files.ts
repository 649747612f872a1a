import { accessSync, constants, existsSync, lstatSync } from 'node:fs';
import { copyFile, stat, utimes } from 'node:fs/promises';
import { dirname } from 'node:path';
import { hasCode } from '../../values/failure.ts';
import { type GitRepo, git, gitList, joinRecords } from '../git/commands.ts';
import type { Checkout } from '../git/find-checkout.ts';
import { MODE } from '../git/objects.ts';
import { readConfig, settingOf } from './git-settings.ts';

// Does what `git add --all` does, on a copy of the index. It also finds edits under `assume-unchanged` and
// `skip-worktree`, and can hash a file without writing its content.

export interface StagingOptions {
  /** How much content is written as objects, smallest files first. The rest is only hashed. */
  readonly writes?: { readonly fileBytes: number; readonly totalBytes: number };
  /** Overlooks edits under `assume-unchanged` and `skip-worktree`, as 0.1.0 did. */
  readonly trustsIndexFlags?: boolean;
}

export interface Staged {
  /** The files that differ from the checkout's own index. */
  readonly unstaged: ReadonlySet<string>;
  /** Directories with a `.git` of their own. */
  readonly repositories: readonly string[];
  readonly unreadable: readonly string[];
}

interface IndexEntry {
  readonly tag: string;
  readonly mode: string;
  readonly path: string;
}

/** Starting from the user's index lets git read only the files that changed. */
export async function copyIndex(from: string, to: string): Promise<void> {
  try {
    const { mtimeMs } = await stat(from);
    await copyFile(from, to);
    // Git rereads files as new as the index. A copy dated now would hide an edit made just after it was written.
    const seconds = Math.floor(mtimeMs / 1000);
    await utimes(to, seconds, seconds);
  } catch (error) {
    if (!hasCode(error, 'ENOENT')) throw error;
  }
}

/** Updates the scratch index from the checkout's files. Nested repositories are only listed. */
export async function stageFiles(repo: GitRepo, checkout: Checkout, staging: StagingOptions): Promise<Staged> {
  const unusual = await unusualEntries(repo);
  if (!staging.trustsIndexFlags) await clearIndexFlags(repo, checkout, unusual);
  const listed = await gitList(repo, ['ls-files', '-z', '--modified', '--others', '--exclude-standard']);
  const submodules = new Set(unusual.filter(({ mode }) => mode === MODE.gitlink).map(({ path }) => path));
  const conflicts = unusual.filter(({ tag }) => tag === 'M').map(({ path }) => path);
  return stagePaths(repo, checkout.root, [...listed, ...conflicts], staging.writes, submodules);
}

/** Stages the paths that `ls-files` has listed, where a nested repository's ends with a slash. */
export async function stagePaths(
  repo: GitRepo,
  root: string,
  listed: readonly string[],
  writes: StagingOptions['writes'],
  submodules: ReadonlySet<string> = new Set(),
): Promise<Staged> {
  const unstaged = new Set(listed.filter((path) => !path.endsWith('/')));
  const sizes = new Map<string, number>();
  const gone: string[] = [];
  const unreadable: string[] = [];
  for (const path of unstaged) {
    const found = sizeOnDisk(root, path);
    if (typeof found === 'number') sizes.set(path, found);
    else if (found === 'unreadable') unreadable.push(path);
    else if (found === 'gone' || !submodules.has(path)) gone.push(path);
  }
  const written = withinBudget(sizes, writes);
  const add = ['--add', '--remove', '--replace'];
  await updateIndex(repo, ['--force-remove'], gone);
  await updateIndex(repo, add, [...written]);
  await updateIndex(
    repo,
    [...add, '--info-only'],
    [...sizes.keys()].filter((path) => !written.has(path)),
  );

  const untracked = listed.filter((path) => path.endsWith('/')).map((path) => path.slice(0, -1));
  const repositories = [...submodules, ...untracked].filter((path) => existsSync(onDisk(root, `${path}/.git`)));
  return { unstaged, repositories, unreadable };
}

/** Submodules, conflicts, and files that git has been told not to look at. */
async function unusualEntries(repo: GitRepo): Promise<IndexEntry[]> {
  return (await gitList(repo, ['ls-files', '-z', '--stage', '-v']))
    .filter((row) => !row.startsWith('H 1') || row.startsWith(MODE.gitlink, 2))
    .map((row) => ({ tag: row.charAt(0), mode: row.slice(2, 8), path: row.slice(row.indexOf('\t') + 1) }));
}

async function clearIndexFlags(repo: GitRepo, checkout: Checkout, entries: readonly IndexEntry[]): Promise<void> {
  const tagged = (tags: string): string[] => entries.filter(({ tag }) => tags.includes(tag)).map(({ path }) => path);
  await updateIndex(repo, ['--no-assume-unchanged'], tagged('hs'));
  const skipped = tagged('Ss');
  // What a sparse checkout leaves out has not been deleted.
  const isSparse = skipped.length > 0 && settingOf(await readConfig(repo), 'core.sparsecheckout') === 'true';
  await updateIndex(
    repo,
    ['--no-skip-worktree'],
    skipped.filter((path) => !isSparse || existsSync(onDisk(checkout.root, path))),
  );
}

async function updateIndex(repo: GitRepo, options: readonly string[], paths: readonly string[]): Promise<void> {
  if (paths.length > 0) await git(repo, ['update-index', ...options, '-z', '--stdin'], joinRecords(paths));
}

/** The size of a file or link, or else why it has none. */
function sizeOnDisk(root: string, path: string): number | 'directory' | 'gone' | 'unreadable' {
  try {
    // For git, a file is gone when a directory above it has become a link.
    for (let above = dirname(path); above !== '.'; above = dirname(above)) {
      if (!lstatSync(onDisk(root, above)).isDirectory()) return 'gone';
    }
    const stats = lstatSync(onDisk(root, path));
    if (stats.isFile()) accessSync(onDisk(root, path), constants.R_OK);
    return stats.isFile() || stats.isSymbolicLink() ? stats.size : stats.isDirectory() ? 'directory' : 'gone';
  } catch (error) {
    return hasCode(error, 'ENOENT', 'ENOTDIR') ? 'gone' : 'unreadable';
  }
}

function onDisk(root: string, path: string): Buffer {
  return Buffer.concat([Buffer.from(`${root}/`), Buffer.from(path, 'latin1')]);
}

function withinBudget(sizes: ReadonlyMap<string, number>, budget: StagingOptions['writes']): Set<string> {
  const chosen = new Set<string>();
  let total = 0;
  for (const [path, size] of [...sizes].sort(([, a], [, b]) => a - b)) {
    total += size;
    if (budget && size <= budget.fileBytes && total <= budget.totalBytes) chosen.add(path);
  }
  return chosen;
}
