import { copyFile, mkdtemp, rm, stat, utimes } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { EvidenceTree } from '../../run/evidence.ts';
import { hasCode } from '../../values/failure.ts';
import { syncDirectories } from './blobs.ts';
import type { Checkout } from './find-checkout.ts';
import { type GitPlace, git, gitFailure, tryGit } from './git.ts';
import { startOfWork } from './start-of-work.ts';
import { borrowObjects, ensureTreeStore } from './tree-store.ts';

const TRUNKS = ['refs/remotes/*/HEAD', 'refs/remotes/*/main', 'refs/remotes/*/master'];

/**
 * Records a working tree through an index and an object directory of our own. `leftOut` is git's word on the rest.
 * `start` is as from `startOfWork`, for work that began in another run.
 */
export async function recordTree(
  dir: string,
  checkout: Checkout,
  signal: AbortSignal,
  start?: string,
): Promise<{ tree: EvidenceTree; leftOut?: string }> {
  const scratch = await mkdtemp(join(dir, 'scratch-'));
  try {
    const store = await ensureTreeStore(dir, checkout, signal);
    await borrowCheckout(scratch, checkout, [join(store, 'objects')]);
    const inCheckout = scratchPlace(scratch, checkout, signal);
    const { tree, leftOut } = await writeTree(inCheckout);
    const head = (await tryGit(inCheckout, ['rev-parse', '--quiet', '--verify', 'HEAD^{commit}'])).stdout.trim();

    const inStore = { cwd: store, env: { GIT_DIR: store, GIT_OBJECT_DIRECTORY: join(scratch, 'objects') }, signal };
    const base = (await earlierStart(inCheckout, await startOfWork(dir, checkout.root), start)) ?? head;
    const commits = [...new Set([head, base])].filter(Boolean);
    await keepObjects(inStore, tree, commits, head && (await publishedBase(inCheckout, head)));
    return {
      tree: { checkout: checkout.root, tree, ...(head && { head }), ...(base && { base }) },
      ...(leftOut && { leftOut }),
    };
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

async function earlierStart(inCheckout: GitPlace, own?: string, other?: string): Promise<string | undefined> {
  if (!other || own === '') return other === undefined ? own : '';
  const holds = async (...args: string[]): Promise<boolean> => (await tryGit(inCheckout, args)).exitCode === 0;
  // A run that has been moved may find another repository under the same path.
  if (!(await holds('cat-file', '-e', other))) return own;
  return own && (await holds('merge-base', '--is-ancestor', own, other)) ? own : other;
}

/** Gives a scratch directory a copy of the checkout's index, and an object directory that reads the checkout's. */
export async function borrowCheckout(scratch: string, checkout: Checkout, more: readonly string[] = []): Promise<void> {
  await borrowObjects(join(scratch, 'objects'), [...more, checkout.objects]);
  await copyIndex(checkout.index, join(scratch, 'index'));
}

/** Git reads the checkout's files from here, and writes only to the scratch directory. */
export function scratchPlace(scratch: string, checkout: Checkout, signal: AbortSignal): GitPlace {
  const env = { GIT_INDEX_FILE: join(scratch, 'index'), GIT_OBJECT_DIRECTORY: join(scratch, 'objects') };
  return { cwd: checkout.root, env, signal };
}

export async function writeTree(place: GitPlace): Promise<{ tree: string; leftOut?: string }> {
  const added = await tryGit(place, ['add', '--all', '--ignore-errors']);
  if (added.exitCode > 1) throw gitFailure(added);
  const tree = (await git(place, ['write-tree', '--missing-ok'])).trim();
  return { tree, ...(added.exitCode === 1 && { leftOut: gitFailure(added).message }) };
}

/** With the user's index, git reads only the files that changed. */
async function copyIndex(from: string, to: string): Promise<void> {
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

/** The last commit that `head` shares with a remote's main branch; empty when there is none. */
async function publishedBase(inCheckout: GitPlace, head: string): Promise<string> {
  const trunks = (await git(inCheckout, ['for-each-ref', '--format=%(objectname)', ...TRUNKS]))
    .split('\n')
    .filter(Boolean);
  return trunks.length === 0 ? '' : (await tryGit(inCheckout, ['merge-base', head, ...trunks])).stdout.trim();
}

/**
 * Packs into the store whatever an amend or a reset could leave for the user's `git gc` to delete: all of the tree and
 * of the commits, less what is published and what earlier rounds have kept.
 */
async function keepObjects(
  inStore: GitPlace,
  tree: string,
  commits: readonly string[],
  published: string,
): Promise<void> {
  const wanted = [tree, ...commits.map((commit) => `${commit}^{tree}`)];
  const safe = ['--glob=refs/kept/*', ...(published ? [`${published}^{tree}`] : [])];
  const listed = await git(inStore, [
    'rev-list',
    '--objects',
    '--no-object-names',
    '--missing=allow-any',
    ...wanted,
    '--not',
    ...safe,
  ]);
  const packs = join(inStore.cwd, 'objects', 'pack');
  const quickly = ['--window=0', '--compression=1', '--quiet', '--non-empty'];
  await git(inStore, ['pack-objects', ...quickly, join(packs, 'pack')], [...commits, listed].join('\n'));
  await syncDirectories(packs, dirname(inStore.cwd), dirname(dirname(inStore.cwd)));
  await git(inStore, ['update-ref', `refs/kept/${tree}`, tree]);
}
