import type { ChangedFile } from '../../run/evidence.ts';
import { type GitRepo, git, gitLines, gitList, joinRecords, streamGit } from './commands.ts';

// Reads and writes git objects. Trees are built without an index, because an index refuses the name `.git`.

export const MODE = { file: '100644', executable: '100755', tree: '040000', gitlink: '160000' } as const;

const BATCH_BYTES = 16 * 2 ** 20;

export interface Entry {
  readonly mode: string;
  readonly hash: string;
}

/** Keyed by name for one directory, or by path for a whole tree. */
export type Entries = Map<string, Entry>;

/** A side is absent where the path is not in that tree. */
export interface Difference extends ChangedFile {
  readonly before?: Entry;
  readonly after?: Entry;
}

const CHANGES: Readonly<Record<string, ChangedFile['change']>> = { A: 'added', D: 'deleted' };

type ObjectInfo = { readonly hash: string; readonly type: string; readonly size: number };

export function isBlob(entry: Entry | undefined): entry is Entry {
  return entry !== undefined && entry.mode !== MODE.tree && entry.mode !== MODE.gitlink;
}

export function subtree(hash: string): Entry {
  return { mode: MODE.tree, hash };
}

export async function readTree(repo: GitRepo, tree: string | undefined, ...options: string[]): Promise<Entries> {
  const rows = tree ? await gitList(repo, ['ls-tree', '-z', '--full-tree', ...options, tree]) : [];
  return new Map(
    rows.map((row) => {
      const tab = row.indexOf('\t');
      const [mode = '', , hash = ''] = row.slice(0, tab).split(' ');
      return [row.slice(tab + 1), { mode, hash }];
    }),
  );
}

export async function writeTree(repo: GitRepo, entries: Entries): Promise<string> {
  const typeOf = (entry: Entry): string => (entry.mode === MODE.tree ? 'tree' : isBlob(entry) ? 'blob' : 'commit');
  const rows = [...entries].map(([name, entry]) => `${entry.mode} ${typeOf(entry)} ${entry.hash}\t${name}`);
  return (await git(repo, ['mktree', '-z', '--missing'], joinRecords(rows))).trim();
}

export async function writeBlob(repo: GitRepo, content: string, mode: string = MODE.file): Promise<Entry> {
  return { mode, hash: (await git(repo, ['hash-object', '-w', '--stdin'], content)).trim() };
}

/** Writes the files as blobs, unfiltered, and returns their hashes. */
export function writeFiles(repo: GitRepo, paths: readonly string[]): Promise<string[]> {
  const quoted = paths.map((path) => (path.includes('\n') ? JSON.stringify(path) : path));
  return gitLines({ ...repo, encoding: 'utf8' }, ['hash-object', '-w', '--no-filters', '--stdin-paths'], quoted);
}

/** Without a commit, the empty tree. */
export async function treeOf(repo: GitRepo, commit: string | undefined): Promise<string> {
  return commit ? (await git(repo, ['rev-parse', '--verify', `${commit}^{tree}`])).trim() : writeTree(repo, new Map());
}

export async function entryAt(repo: GitRepo, tree: string, path: string): Promise<Entry | undefined> {
  let entry: Entry | undefined = subtree(tree);
  for (const name of path.split('/')) {
    entry = entry?.mode === MODE.tree ? (await readTree(repo, entry.hash)).get(name) : undefined;
  }
  return entry;
}

/** The tree with these entries put at their paths. */
export async function withEntries(repo: GitRepo, tree: string | undefined, edits: Entries): Promise<string> {
  if (tree && edits.size === 0) return tree;
  const entries = await readTree(repo, tree);
  const below = new Map<string, Entries>();
  for (const [path, entry] of edits) {
    const [name = '', ...rest] = path.split('/');
    if (rest.length === 0) entries.set(name, entry);
    else below.set(name, (below.get(name) ?? new Map()).set(rest.join('/'), entry));
  }
  for (const [name, inner] of below) {
    const present = entries.get(name);
    const directory = present?.mode === MODE.tree ? present.hash : undefined;
    entries.set(name, subtree(await withEntries(repo, directory, inner)));
  }
  return writeTree(repo, entries);
}

/** By default, every file and directory that differs. That reads no file, and no directory that is the same in both. */
export async function differences(repo: GitRepo, from: string, to: string, option = '-t'): Promise<Difference[]> {
  if (from === to) return [];
  return parseRawDiff(await git(repo, ['diff-tree', '-r', option, '-z', '--ignore-submodules=none', from, to]));
}

/** Reads the entries that `--raw -z` prints at the start of a diff. */
export function parseRawDiff(listing: string): Difference[] {
  const side = (mode = '', hash = ''): Entry | undefined => (Number(mode) === 0 ? undefined : { mode, hash });
  const rows = listing.matchAll(/:(\d+) (\d+) (\w+) (\w+) (?:R\d+\0([^\0]+)|(\w))\0([^\0]+)\0/gy);
  return Array.from(rows, ([, oldMode, newMode, oldHash, newHash, previousPath, status, path = '']) => ({
    path,
    previousPath,
    change: status ? (CHANGES[status] ?? 'modified') : 'renamed',
    before: side(oldMode, oldHash),
    after: side(newMode, newHash),
  }));
}

/** A difference as the journal keeps it, without its hashes. */
export function changedFileOf({ path, previousPath, change }: Difference): ChangedFile {
  return { ...(previousPath && { previousPath }), path, change };
}

/** The paths of the differences that are not directories. */
export function filePaths(found: readonly Difference[]): string[] {
  return found.filter(({ before, after }) => (after ?? before)?.mode !== MODE.tree).map(({ path }) => path);
}

/** The type and the size in bytes of each object. One that is missing is left out. */
export async function describeObjects(repo: GitRepo, hashes: Iterable<string>): Promise<ObjectInfo[]> {
  const rows = (await gitLines(repo, ['cat-file', '--batch-check', '--buffer'], hashes)).map((row) => row.split(' '));
  return rows.flatMap(([hash = '', type = '', size]) => (size ? { hash, type, size: Number(size) } : []));
}

export async function objectSizes(repo: GitRepo, hashes: Iterable<string>): Promise<Map<string, number>> {
  return new Map((await describeObjects(repo, hashes)).map(({ hash, size }) => [hash, size]));
}

/** Reads small blobs of known size in batches, so that many blobs cost few processes. */
export async function* readBlobs(
  repo: GitRepo,
  sizes: Iterable<readonly [blob: string, size: number]>,
): AsyncGenerator<[blob: string, content: Buffer]> {
  for (const batch of batches(sizes)) {
    const input = joinRecords(batch.keys(), '\n');
    const output = await git({ ...repo, encoding: 'latin1' }, ['cat-file', '--batch', '--buffer'], input);
    let end = -1;
    for (const [blob, size] of batch) {
      // Each content comes after a line that describes it, and before a line break.
      const start = output.indexOf('\n', end + 1) + 1;
      end = start + size;
      yield [blob, Buffer.from(output.slice(start, end), 'latin1')];
    }
  }
}

function* batches(sizes: Iterable<readonly [string, number]>): Generator<Map<string, number>> {
  let batch = new Map<string, number>();
  let bytes = 0;
  for (const [blob, size] of sizes) {
    batch.set(blob, size);
    bytes += size;
    if (bytes < BATCH_BYTES) continue;
    yield batch;
    [batch, bytes] = [new Map(), 0];
  }
  if (batch.size > 0) yield batch;
}

/** A blob of any size. */
export function streamBlob(repo: GitRepo, blob: string): AsyncIterable<Buffer> {
  return streamGit({ ...repo, settings: ['core.bigFileThreshold=8m'] }, ['cat-file', 'blob', blob]);
}
