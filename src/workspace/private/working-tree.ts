import { randomUUID } from 'node:crypto';
import { lstat, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { asUtf8, type GitRepo, git, gitList, joinRecords } from '../git/commands.ts';
import { type Difference, differences, type Entry } from '../git/objects.ts';
import { IN_CHECKOUT } from '../snapshot/scratch.ts';
import { copyIndex, stagePaths } from '../snapshot/stage-files.ts';

const EVERYTHING = { fileBytes: Number.POSITIVE_INFINITY, totalBytes: Number.POSITIVE_INFINITY };

/** Paths are bytes, read as `latin1`. A path with no entry is deleted. */
export type Edits = ReadonlyMap<string, Entry | undefined>;

/** The files of a workspace, seen through a git directory that only Reprise writes. */
export class WorkingTree {
  readonly repo: GitRepo;

  constructor(
    private readonly gitDir: string,
    private readonly root: string,
    signal: AbortSignal,
  ) {
    const env = { GIT_DIR: gitDir, GIT_WORK_TREE: root };
    const settings = [...IN_CHECKOUT, 'core.bare=false', 'checkout.workers=0', 'gc.auto=0'];
    this.repo = { cwd: root, env, settings, encoding: 'latin1', signal };
  }

  get index(): string {
    return join(this.gitDir, 'index');
  }

  /** Every file that git does not ignore, as a tree. `unreadable` describes what it could not take in. */
  read(base: string): Promise<{ tree: string; unreadable: string[] }> {
    return this.withIndex('keep', async (repo) => {
      const listed = await gitList(repo, ['ls-files', '-z', '--modified', '--others', '--exclude-standard']);
      const { unreadable, repositories } = await stagePaths(repo, this.root, listed, EVERYTHING);
      if (listed.some((path) => /(^|\/)\.gitignore$/.test(path))) await dropIgnored(repo, base);
      return {
        tree: await writeTree(repo),
        unreadable: [
          ...unreadable.map((path) => `${asUtf8(path)} cannot be read`),
          ...repositories.map((path) => `${asUtf8(path)} is a git repository of its own`),
        ],
      };
    });
  }

  /** The files that differ between two trees. A rename is a deletion and an addition. */
  changes(from: string, to: string): Promise<Difference[]> {
    return differences(this.repo, from, to, '--no-renames');
  }

  /** The paths in the index of the checkout's own `.git`. Only that file is read, and none of its settings. */
  async stagedInCheckout(): Promise<string[]> {
    const index = join(this.root, '.git', 'index');
    if (!(await lstat(index).catch(() => undefined))?.isFile()) return [];
    return gitList({ ...this.repo, env: { ...this.repo.env, GIT_INDEX_FILE: index } }, ['ls-files', '-z']);
  }

  /** Makes the files those of the tree. It removes only files that `read` has seen. */
  async write(tree: string): Promise<void> {
    await this.withIndex('keep', (repo) => git(repo, ['read-tree', '--reset', '-u', tree]));
  }

  /** Writes these files and touches no other. Git replaces a link on the way to one, and does not follow it. */
  add(files: ReadonlyMap<string, Entry>): Promise<void> {
    return this.withIndex('keep', async (repo) => {
      await updateIndex(repo, [...files]);
      await git(repo, ['checkout-index', '--force', '--index', '-z', '--stdin'], joinRecords(files.keys()));
    });
  }

  async edited(tree: string, edits: Edits): Promise<string> {
    if (edits.size === 0) return tree;
    const removed = { mode: '0', hash: '0'.repeat(tree.length) };
    return this.withIndexOf(tree, async (_, repo) => {
      await updateIndex(
        repo,
        [...edits].map(([path, entry]) => [path, entry ?? removed]),
      );
      return writeTree(repo);
    });
  }

  /** Lends an index file that holds the tree, and still knows which files need not be read again. */
  withIndexOf<T>(tree: string, use: (index: string, repo: GitRepo) => Promise<T>): Promise<T> {
    return this.withIndex('discard', async (repo, index) => {
      await git(repo, ['read-tree', '--reset', tree]);
      return use(index, repo);
    });
  }

  /** Works on a copy of the index, so that a git that outlives a killed engine holds no lock on the real one. */
  private async withIndex<T>(after: 'keep' | 'discard', use: (repo: GitRepo, index: string) => Promise<T>): Promise<T> {
    const index = `${this.index}-${randomUUID()}`;
    try {
      await copyIndex(this.index, index);
      const result = await use({ ...this.repo, env: { ...this.repo.env, GIT_INDEX_FILE: index } }, index);
      if (after === 'keep') await rename(index, this.index);
      return result;
    } finally {
      await rm(index, { force: true });
    }
  }
}

async function updateIndex(repo: GitRepo, entries: readonly (readonly [string, Entry])[]): Promise<void> {
  const rows = entries.map(([path, { mode, hash }]) => `${mode} ${hash}\t${path}`);
  await git(repo, ['update-index', '--add', '--replace', '-z', '--index-info'], joinRecords(rows));
}

async function writeTree(repo: GitRepo): Promise<string> {
  return (await git(repo, ['write-tree'])).trim();
}

/** A new file that an earlier snapshot took in leaves the change once it is ignored. */
async function dropIgnored(repo: GitRepo, base: string): Promise<void> {
  const ignored = new Set(await gitList(repo, ['ls-files', '-z', '--cached', '--ignored', '--exclude-standard']));
  if (ignored.size === 0) return;
  const changes = await differences(repo, base, await writeTree(repo), '--no-renames');
  const paths = changes.filter(({ path, before }) => !before && ignored.has(path)).map(({ path }) => path);
  await git(repo, ['update-index', '--force-remove', '-z', '--stdin'], joinRecords(paths));
}
