import { join } from 'node:path';
import { messageOf } from '../../values/failure.ts';
import { askGit, asUtf8, type GitRepo, git, joinRecords } from '../git/commands.ts';
import { type Checkout, findCheckout } from '../git/find-checkout.ts';
import { clonedAt, headOf } from '../git/history.ts';
import { type Entries, entryAt, MODE, subtree, treeOf, withEntries, writeBlob } from '../git/objects.ts';
import { settingFiles } from './git-settings.ts';
import type { Scratch } from './scratch.ts';
import { copyIndex, type StagingOptions, stageFiles } from './stage-files.ts';

/** A checkout as it is now, as git objects in a scratch directory. Paths are bytes, read as `latin1`. */
export interface Snapshot {
  readonly checkout: Checkout;
  readonly repo: GitRepo;
  readonly head?: string;
  /** The whole checkout, with nested repositories, hooks and config. See `EvidenceTree`. */
  readonly tree: string;
  /** What `git add --all` would stage: no hooks or config, and only a commit for each repository inside. */
  readonly files: string;
  /** Its own hooks and config. */
  readonly settings: Entries;
  /** Submodules and nested repositories, by path. */
  readonly nested: ReadonlyMap<string, Snapshot>;
  /** Other worktrees of the same repository. They hold other work, so the tree has only their commits. */
  readonly worktrees: readonly string[];
  readonly unstaged: ReadonlySet<string>;
  /** A sentence for each part that could not be read. */
  readonly leftOut: readonly string[];
}

export async function takeSnapshot(
  scratch: Scratch,
  checkout: Checkout,
  staging: StagingOptions = {},
): Promise<Snapshot> {
  const index = scratch.newPath();
  await scratch.addAlternate(checkout.objects);
  await copyIndex(checkout.index, index);
  const repo = scratch.inCheckout(checkout, index);
  const { unstaged, repositories, unreadable } = await stageFiles(repo, checkout, staging);

  const leftOut = unreadable.map((path) => `${asUtf8(path)} cannot be read`);
  const nested = new Map<string, Snapshot>();
  const worktrees: string[] = [];
  const gitlinks: string[] = [];
  for (const path of repositories) {
    try {
      const inner = await findCheckout(join(checkout.root, asUtf8(path)), scratch.signal);
      if (inner?.root !== join(checkout.root, asUtf8(path)) || inner.objectFormat !== checkout.objectFormat) {
        leftOut.push(`${asUtf8(path)} is not a repository that can be read together with this one`);
        continue;
      }
      if (inner.commonDir === checkout.commonDir) worktrees.push(path);
      else nested.set(path, await takeSnapshot(scratch, inner, staging));
      const head = await headOf({ cwd: inner.root, signal: scratch.signal });
      if (head) gitlinks.push(`${MODE.gitlink} ${head}\t${path}`);
    } catch (error) {
      scratch.signal.throwIfAborted();
      leftOut.push(`${asUtf8(path)}: ${messageOf(error)}`);
    }
  }
  if (gitlinks.length > 0) await git(repo, ['update-index', '-z', '--index-info'], joinRecords(gitlinks));

  const files = (await git(repo, ['write-tree', '--missing-ok'])).trim();
  // After the files, because a filter such as Git LFS installs its hooks when it first runs.
  const settings = await settingFiles(repo, checkout);
  const additions = underDotGit(settings);
  for (const [path, inner] of nested) {
    additions.set(path, subtree(await withHeadFile(repo, inner.tree, inner.head)));
    leftOut.push(...inner.leftOut.map((what) => `${asUtf8(path)}/${what}`));
  }
  const tree = await withEntries(repo, files, additions);
  return {
    checkout,
    repo,
    head: await headOf(repo),
    tree,
    files,
    settings,
    nested,
    worktrees,
    unstaged,
    leftOut,
  };
}

export function objectDirectories({ checkout, nested }: Snapshot): string[] {
  return [checkout.objects, ...[...nested.values()].flatMap(objectDirectories)];
}

function underDotGit(settings: Entries): Entries {
  return new Map([...settings].map(([path, entry]) => [`.git/${path}`, entry]));
}

/** The outer repository ships only the inner one's commit, so that is shown too, as the file `.git/HEAD`. */
async function withHeadFile(repo: GitRepo, tree: string, commit: string | undefined): Promise<string> {
  return commit ? withEntries(repo, tree, new Map([['.git/HEAD', await writeBlob(repo, `${commit}\n`)]])) : tree;
}

// A commit has only a hash for each submodule, where a snapshot has its files. The functions below expand a commit's
// tree in the same way, so that comparing it with a snapshot shows only edits.

/** The snapshot as it would be with `commit` checked out and nothing edited. Hooks and config are as they are. */
export async function treeAtCommit(snapshot: Snapshot, commit: string | undefined): Promise<string> {
  const { repo, settings, nested } = snapshot;
  const tree = await treeOf(repo, commit);
  const additions = underDotGit(settings);
  for (const [path, inner] of nested) {
    const at = (await submoduleCommit(repo, tree, path)) ?? inner.head;
    additions.set(path, subtree(await withHeadFile(repo, await treeAtCommit(inner, at), at)));
  }
  return withEntries(repo, tree, additions);
}

/** Adds to an earlier tree the repositories that have since been cloned inside the checkout, so they are not edits. */
export async function withNewRepositories(repo: GitRepo, { nested }: Snapshot, tree: string): Promise<string> {
  const additions: Entries = new Map();
  for (const [path, inner] of nested) {
    const entry = await entryAt(repo, tree, path);
    const pinned = await submoduleCommit(repo, tree, path);
    const files = entry?.mode === MODE.tree ? entry.hash : await treeOf(repo, pinned ?? (await clonedAt(inner.repo)));
    additions.set(path, subtree(await withHeadFile(repo, await withNewRepositories(repo, inner, files), pinned)));
  }
  return withEntries(repo, tree, additions);
}

/** The commit that the tree names at this path, if it has been fetched. */
async function submoduleCommit(repo: GitRepo, tree: string, path: string): Promise<string | undefined> {
  const entry = await entryAt(repo, tree, path);
  return entry?.mode === MODE.gitlink
    ? askGit(repo, ['rev-parse', '--quiet', '--verify', `${entry.hash}^{commit}`])
    : undefined;
}
