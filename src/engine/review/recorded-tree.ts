import { spawn } from 'node:child_process';
import type { Readable } from 'node:stream';
import type { EvidenceTree } from '../../run/evidence.ts';
import { type GitPlace, git } from '../evidence/git.ts';
import { treeStorePath } from '../evidence/tree-store.ts';
import { type Hunk, splitLines } from './change.ts';

/** One line of git's comparison of two trees. A side that lacks the file has mode and hash all zeros. */
export interface TreeEntry {
  readonly status: string;
  readonly path: string;
  readonly previousPath?: string;
  readonly modes: readonly [string, string];
  readonly blobs: readonly [string, string];
  /** Absent for a binary file. */
  readonly lines?: { readonly added: number; readonly removed: number };
}

export interface TreeFile {
  readonly mode: string;
  readonly blob: string;
  readonly size: number;
}

/** The recorded trees of one checkout. Git runs in their store, where no setting of the checkout can hide a change. */
export class RecordedTrees {
  private constructor(private readonly place: GitPlace) {}

  static async open(evidenceDir: string, { checkout }: Pick<EvidenceTree, 'checkout'>): Promise<RecordedTrees> {
    const store = await treeStorePath(evidenceDir, checkout);
    return new RecordedTrees({ cwd: store, env: { GIT_DIR: store, GIT_LITERAL_PATHSPECS: '1' } });
  }

  /** With no `from`, every file is new. */
  async compare(from: string | undefined, to: string): Promise<TreeEntry[]> {
    const fields = (await this.diff(from, to, ['--raw', '--numstat', '-z'])).split('\0').values();
    const next = (): string => fields.next().value ?? '';
    const entries: TreeEntry[] = [];
    let field = next();
    for (; field.startsWith(':'); field = next()) {
      const [oldMode = '', newMode = '', oldBlob = '', newBlob = '', [status = ''] = ''] = field.slice(1).split(' ');
      const previousPath = status === 'R' ? next() : undefined;
      entries.push({ status, previousPath, path: next(), modes: [oldMode, newMode], blobs: [oldBlob, newBlob] });
    }
    return entries.map((entry) => {
      const [added, removed] = field.split('\t');
      // A rename's counts are followed by its two paths.
      for (let skipped = entry.previousPath === undefined ? 1 : 3; skipped > 0; skipped -= 1) field = next();
      return added === '-' ? entry : { ...entry, lines: { added: Number(added), removed: Number(removed) } };
    });
  }

  /** The hunks of each of these entries. */
  async hunks(from: string | undefined, to: string, entries: readonly TreeEntry[]): Promise<Map<TreeEntry, Hunk[]>> {
    if (entries.length === 0) return new Map();
    const paths = entries.flatMap(({ path, previousPath = path }) => [...new Set([previousPath, path])]);
    const options = ['--patch', '--full-index', '--histogram', '--no-color', '--no-ext-diff', '--no-textconv'];
    const byBlobs = hunksByBlobs(await this.diff(from, to, options, paths));
    return new Map(
      entries.map((entry) => {
        const [before, after] = entry.blobs;
        const none = '0'.repeat(before.length);
        // Git shows a file that became a link, or the reverse, as one deleted and one added.
        const keys = entry.status === 'T' ? [`${before}..${none}`, `${none}..${after}`] : [`${before}..${after}`];
        return [entry, keys.flatMap((key) => byBlobs.get(key) ?? [])];
      }),
    );
  }

  /** In bytes. What is not a blob of the store, such as a submodule's commit, is left out. */
  async sizes(blobs: readonly string[]): Promise<Map<string, number>> {
    const listed = await git(this.place, ['cat-file', '--batch-check'], blobs.map((blob) => `${blob}\n`).join(''));
    const rows = splitLines(listed).map((line) => line.split(' '));
    return new Map(rows.filter(([, type]) => type === 'blob').map(([blob = '', , size]) => [blob, Number(size)]));
  }

  async find(tree: string, path: string): Promise<TreeFile | undefined> {
    if (path.includes('\0') || path.split('/').some((part) => ['', '.', '..'].includes(part))) return undefined;
    const listed = await git(this.place, ['ls-tree', '-z', '--long', tree, '--', path]);
    const [, mode = '', blob, size] = /^(\d+) blob (\w+) +(\d+)\t/.exec(listed) ?? [];
    return blob === undefined ? undefined : { mode, blob, size: Number(size) };
  }

  text({ blob }: TreeFile): Promise<string> {
    return git(this.place, ['cat-file', 'blob', blob]);
  }

  bytes({ blob }: Pick<TreeFile, 'blob'>): Readable {
    const env = { PATH: process.env.PATH, GIT_NO_LAZY_FETCH: '1', ...this.place.env };
    const child = spawn('git', ['cat-file', 'blob', blob], { env, stdio: ['ignore', 'pipe', 'ignore'] });
    child.on('error', (error) => child.stdout.destroy(error));
    return child.stdout;
  }

  private async diff(from: string | undefined, to: string, options: string[], paths: string[] = []): Promise<string> {
    const before = from ?? (await git(this.place, ['hash-object', '-t', 'tree', '--stdin'])).trim();
    const trees = [`${before}^{tree}`, `${to}^{tree}`];
    return git(this.place, ['diff-tree', '-r', '--find-renames', ...options, ...trees, '--', ...paths]);
  }
}

/** Keyed by the `index` line, which names a section of the patch without any of git's quoting of paths. */
function hunksByBlobs(patch: string): Map<string, Hunk[]> {
  const sections = new Map<string, Hunk[]>();
  let hunks: Hunk[] = [];
  let lines: string[] | undefined;
  for (const line of splitLines(patch)) {
    if (line.startsWith('diff --git ')) {
      [hunks, lines] = [[], undefined];
    } else if (line.startsWith('@@ ')) {
      const [, old, oldCount, fresh, newCount, heading] = /^@@ -(\d+)(,\d+)? \+(\d+)(,\d+)? @@ ?(.*)/.exec(line) ?? [];
      const first = (start?: string, count?: string): number => Number(start) + (count === ',0' ? 1 : 0);
      lines = [];
      hunks.push({ oldStart: first(old, oldCount), newStart: first(fresh, newCount), heading, lines });
    } else if (lines) {
      lines.push(line || ' ');
    } else if (line.startsWith('index ')) {
      sections.set(line.split(' ')[1] ?? '', hunks);
    }
  }
  return sections;
}
