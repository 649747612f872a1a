import { type EvidenceTree, treesOf } from '../../run/evidence.ts';
import type { RunState } from '../../run/state.ts';
import { type GitRepo, git, tryGit } from '../git/commands.ts';
import { type Difference, describeObjects, parseRawDiff, readBlobs, streamBlob } from '../git/objects.ts';
import { withheldBlobs } from '../storage/placeholders.ts';
import { shadowRepoPath, verifyShadowRepo } from '../storage/shadow-repo.ts';
import { exactText, readsAsText } from './file-text.ts';
import { countLines, type Hunk, hunksByBlobs, MAX_TEXT_BYTES } from './hunks.ts';
import { SPELLED_BYTE } from './invisible-characters.ts';

/** A file that differs between two recorded trees. */
export interface FileDiff extends Difference {
  /** Absent for a binary file. */
  readonly lines?: { readonly added: number; readonly removed: number };
}

export interface TreeFile {
  readonly mode: string;
  readonly blob: string;
  readonly size: number;
}

const PATCH = ['--patch', '--no-color', '--no-ext-diff', '--no-textconv'];

/**
 * Reads a checkout's recorded trees. Git runs in the shadow repository, where no setting of the checkout can hide a
 * change.
 */
export class RecordedTrees {
  private constructor(private readonly repo: GitRepo) {}

  static async open(evidenceDir: string, { checkout }: Pick<EvidenceTree, 'checkout'>): Promise<RecordedTrees> {
    const shadow = await shadowRepoPath(evidenceDir, checkout);
    return new RecordedTrees({ cwd: shadow, env: { GIT_DIR: shadow }, decode: exactText });
  }

  /** Throws if what is stored has been altered. */
  async verified({ nodes, sharedTrees }: RunState): Promise<this> {
    const trees = [...treesOf([...nodes.values()].flatMap(({ rounds }) => rounds)), ...(sharedTrees?.values() ?? [])];
    await verifyShadowRepo(
      this.repo,
      trees.some(({ flagged }) => flagged?.secretInName),
    );
    return this;
  }

  /** The reason for which each blob is withheld. */
  withheld(): ReturnType<typeof withheldBlobs> {
    return withheldBlobs(this.repo);
  }

  /** The change as a unified diff. With no `from`, every file is new. */
  async patch(from: string | undefined, to: string): Promise<string> {
    const paths = (await this.mistakenForBinary(await this.compare(from, to))).flatMap(pathsOf);
    const excluded = paths.map((path) => `:(exclude,literal)${path}`);
    const others = await this.diff(from, to, PATCH, excluded);
    return paths.length > 0
      ? others + (await this.diff(from, to, [...PATCH, '--text'], literalPathspecs(paths)))
      : others;
  }

  /** The entries, with lines for the text files that git took for binary. */
  async withAllText(from: string | undefined, to: string, entries: readonly FileDiff[]): Promise<FileDiff[]> {
    const hunks = await this.hunks(from, to, await this.mistakenForBinary(entries));
    return entries.map((entry) => {
      const found = hunks.get(entry);
      return found ? { ...entry, lines: countLines(found) } : entry;
    });
  }

  /** One NUL byte makes git call a file binary, though a shell would still run it as a script. */
  private async mistakenForBinary(entries: readonly FileDiff[]): Promise<FileDiff[]> {
    const binary = entries.filter(({ lines }) => !lines);
    if (binary.length === 0) return [];
    const sizes = await this.sizes(binary.flatMap(blobsOf));
    const small = binary.filter((entry) => blobsOf(entry).every((blob) => (sizes.get(blob) ?? 0) <= MAX_TEXT_BYTES));
    const wanted = new Set(small.flatMap(blobsOf));
    const texts = new Set<string>();
    const toRead = [...sizes].filter(([blob]) => wanted.has(blob));
    for await (const [blob, content] of readBlobs({ ...this.repo, decode: undefined }, toRead)) {
      if (content.length > 0 && readsAsText(content.toString())) texts.add(blob);
    }
    return small.filter((entry) => blobsOf(entry).some((blob) => texts.has(blob)));
  }

  /** With no `from`, every file is new. */
  async compare(from: string | undefined, to: string): Promise<FileDiff[]> {
    const listing = await this.diff(from, to, ['--raw', '--numstat', '-z']);
    const entries = parseRawDiff(listing);
    // The counts follow the entries, in the same order. Those of a rename are followed by its two paths.
    const rawFields = entries.reduce((sum, { change }) => sum + (change === 'renamed' ? 3 : 2), 0);
    const rest = listing.split('\0').slice(rawFields).join('\0');
    const counts = [...rest.matchAll(/(-|\d+)\t(-|\d+)\t(?:\0[^\0]+\0)?[^\0]+\0/gy)];
    return entries.map((entry, at) => {
      const [, added, removed] = counts[at] ?? [];
      return added === '-' ? entry : { ...entry, lines: { added: Number(added), removed: Number(removed) } };
    });
  }

  /** The hunks of each of these entries. */
  async hunks(from: string | undefined, to: string, entries: readonly FileDiff[]): Promise<Map<FileDiff, Hunk[]>> {
    if (entries.length === 0) return new Map();
    const options = [...PATCH, '--text', '--full-index', '--histogram'];
    const byBlobs = hunksByBlobs(await this.diff(from, to, options, literalPathspecs(entries.flatMap(pathsOf))));
    const none = '0'.repeat(to.length);
    return new Map(
      entries.map((entry) => {
        const [before, after] = [entry.before?.hash ?? none, entry.after?.hash ?? none];
        // Git shows a file that became a link, or the reverse, as one deleted and one added.
        const isRetyped = entry.before && entry.after && entry.before.mode.slice(0, 2) !== entry.after.mode.slice(0, 2);
        const keys = isRetyped ? [`${before}..${none}`, `${none}..${after}`] : [`${before}..${after}`];
        return [entry, keys.flatMap((key) => byBlobs.get(key) ?? [])];
      }),
    );
  }

  /** Sizes in bytes. Anything that is not a blob, such as a submodule's commit, is left out. */
  async sizes(hashes: readonly string[]): Promise<Map<string, number>> {
    const blobs = (await describeObjects(this.repo, hashes)).filter(({ type }) => type === 'blob');
    return new Map(blobs.map(({ hash, size }) => [hash, size]));
  }

  async find(tree: string, path: string): Promise<TreeFile | undefined> {
    if (path.includes('\0') || path.split('/').some((part) => ['', '.', '..'].includes(part))) return undefined;
    // A directory that no round changed is read from the repository, which may no longer have it.
    const { stdout: listed } = await tryGit(this.repo, [
      'ls-tree',
      '-z',
      '--long',
      tree,
      '--',
      ...literalPathspecs([path]),
    ]);
    const [, mode = '', blob, size] = /^(\d+) blob (\w+) +(\d+)\t/.exec(listed) ?? [];
    return blob === undefined ? undefined : { mode, blob, size: Number(size) };
  }

  text({ blob }: TreeFile): Promise<string> {
    return git(this.repo, ['cat-file', 'blob', blob]);
  }

  bytes({ blob }: Pick<TreeFile, 'blob'>): AsyncIterable<Buffer> {
    return streamBlob(this.repo, blob);
  }

  private async diff(from: string | undefined, to: string, options: string[], paths: string[] = []): Promise<string> {
    const before = from ?? (await git(this.repo, ['hash-object', '-t', 'tree', '--stdin'])).trim();
    const trees = [`${before}^{tree}`, `${to}^{tree}`];
    return git(this.repo, ['diff-tree', '-r', '--find-renames', ...options, ...trees, '--', ...paths]);
  }
}

export function blobsOf({ before, after }: Difference): string[] {
  return [before, after].flatMap((side) => side?.hash ?? []);
}

function pathsOf({ path, previousPath = path }: FileDiff): string[] {
  return [...new Set([previousPath, path])];
}

/** As pathspecs. A byte that is not UTF-8 cannot be passed in an argument, so a wildcard stands for it. */
function literalPathspecs(paths: readonly string[]): string[] {
  return paths.map((path) =>
    path.search(SPELLED_BYTE) < 0
      ? `:(literal)${path}`
      : `:(glob)${path.replace(/[\\*?[]/g, '\\$&').replace(SPELLED_BYTE, '?')}`,
  );
}
