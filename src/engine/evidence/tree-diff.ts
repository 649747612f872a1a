import { existsSync } from 'node:fs';
import type { ChangedFile } from '../../run/evidence.ts';
import { Failure } from '../../values/failure.ts';
import { git } from './git.ts';
import { treeStorePath } from './tree-store.ts';

/** A unified diff between two recorded trees or commits, by their hashes. With no `from`, every file is new. */
export function diffTrees(dir: string, checkout: string, from: string | undefined, to: string): Promise<string> {
  return compare(dir, checkout, from, to, ['--patch', '--no-color', '--no-ext-diff', '--no-textconv']);
}

/** The files that `diffTrees` would show. */
export async function changedFiles(
  dir: string,
  checkout: string,
  from: string | undefined,
  to: string,
): Promise<ChangedFile[]> {
  return parseNameStatus(await compare(dir, checkout, from, to, ['--name-status', '-z']));
}

/** Reads what git prints with `--name-status -z`. */
export function parseNameStatus(listing: string): ChangedFile[] {
  const fields = listing.split('\0').values();
  const next = (): string => fields.next().value ?? '';
  const files: ChangedFile[] = [];
  for (let status = next(); status !== ''; status = next()) {
    if (status.startsWith('R')) files.push({ previousPath: next(), path: next(), change: 'renamed' });
    else files.push({ path: next(), change: status === 'A' ? 'added' : status === 'D' ? 'deleted' : 'modified' });
  }
  return files;
}

/** It runs in the store, where no attribute or setting of the checkout can hide a change or start a program. */
async function compare(
  dir: string,
  checkout: string,
  from: string | undefined,
  to: string,
  format: readonly string[],
): Promise<string> {
  const store = await treeStorePath(dir, checkout);
  if (!existsSync(store)) throw new Failure(`no tree of ${checkout} was recorded`);
  const inStore = { cwd: store, env: { GIT_DIR: store } };
  const before = from ?? (await git(inStore, ['hash-object', '-t', 'tree', '--stdin'])).trim();
  const trees = [before, to].map((hash) => {
    if (!/^[0-9a-f]{4,64}$/.test(hash)) throw new Failure(`"${hash}" is not the hash of a tree or commit`);
    return `${hash}^{tree}`;
  });
  return git(inStore, ['diff-tree', '-r', '--find-renames', ...format, ...trees, '--']);
}
