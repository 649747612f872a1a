import { askGit, type GitRepo, git, gitList } from './commands.ts';
import { isBlob, readTree } from './objects.ts';

// Reads the checkout that a person works in, and writes nothing there.

/** Undefined for a detached HEAD. */
export function currentBranch(root: string): Promise<string | undefined> {
  return askGit({ cwd: root }, ['branch', '--show-current']);
}

export async function hasCommits(root: string): Promise<boolean> {
  return (await askGit({ cwd: root }, ['rev-parse', '--quiet', '--verify', 'HEAD'])) !== undefined;
}

/** What differs from HEAD, and is not ignored. A new directory is one entry. */
export async function uncommittedPaths(root: string): Promise<string[]> {
  // Without this, `git status` locks the index to refresh it, and a command of the user's could fail meanwhile.
  const repo: GitRepo = { cwd: root, env: { GIT_OPTIONAL_LOCKS: '0' } };
  const rows = await gitList(repo, ['status', '--porcelain', '-z', '--no-renames', '--untracked-files=normal']);
  return rows.map((row) => row.slice(3));
}

/** The names in a directory of HEAD, with the text of each file that is wanted. `directory` is relative to the root. */
export async function committedFiles(
  root: string,
  directory: string,
  isWanted: (name: string) => boolean,
): Promise<{ names: string[]; texts: Map<string, string> }> {
  const repo: GitRepo = { cwd: root, decode: (bytes): string => new TextDecoder().decode(bytes) };
  const entries = await readTree(repo, await askGit(repo, ['rev-parse', '--quiet', '--verify', `HEAD:${directory}`]));
  const texts = new Map<string, string>();
  for (const [name, entry] of entries)
    if (isWanted(name) && isBlob(entry)) texts.set(name, await git(repo, ['cat-file', 'blob', entry.hash]));
  return { names: [...entries.keys()], texts };
}
