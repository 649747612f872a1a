import { mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type GitRepo, git } from '../git/commands.ts';
import { differences } from '../git/objects.ts';

// What the checks read of a change, in a workspace and in a plain checkout alike.

/** Where a copy keeps the diff of its change. */
export const DIFF_FILE = '.git/change.diff';

/** The files that differ, each with its mode and hash in `to`. That is empty for a deleted file. */
export async function changedVersions(repo: GitRepo, from: string, to: string): Promise<Map<string, string>> {
  const found = await differences({ ...repo, encoding: 'utf8' }, from, to, '--no-renames');
  return new Map(found.map(({ path, after }) => [path, after ? `${after.mode} ${after.hash}` : '']));
}

export function diffOf(repo: GitRepo, from: string, to: string): Promise<string> {
  const args = ['diff-tree', '-r', '--patch', '--find-renames', from, to, '--', ':(exclude,glob)**/.git/**'];
  return git({ ...repo, encoding: 'utf8' }, args);
}

/** Writes the tree's files into a new directory, which appears whole or not at all. */
export async function writeCopy(repo: GitRepo, tree: string, diff: string, dir: string): Promise<void> {
  const [draft, index] = [`${dir}.draft`, `${dir}.index`];
  for (const path of [draft, index, `${index}.lock`]) await rm(path, { recursive: true, force: true });
  await mkdir(draft, { recursive: true, mode: 0o700 });
  const withIndex = { ...repo, env: { ...repo.env, GIT_INDEX_FILE: index } };
  await git(withIndex, ['read-tree', tree]);
  await git(withIndex, ['checkout-index', '--all', `--prefix=${draft}/`]);
  await rm(index);
  // A repository of its own keeps git from finding one around it.
  await git({ cwd: draft, signal: repo.signal }, ['init', '--quiet', '--template=']);
  await writeFile(join(draft, DIFF_FILE), diff);
  await rename(draft, dir);
}
