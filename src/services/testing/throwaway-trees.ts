import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { createTwoFilesPatch } from 'diff';
import { refusePlantedLink } from '../../actions/planted-links.ts';
import type { ChangedFile } from '../../run/evidence.ts';
import { DIFF_FILE } from '../../workspace/diff/change-copy.ts';

type Contents = ReadonlyMap<string, Buffer>;

/** Snapshots of a case's directories, in memory, in place of git's trees. Equal files have equal names. */
export class ThrowawayTrees {
  private readonly trees = new Map<string, Contents>();
  readonly empty = this.add(new Map());

  snapshot(dir: string): string {
    const entries = existsSync(dir) ? readdirSync(dir, { recursive: true, withFileTypes: true }) : [];
    const paths = entries.filter((entry) => entry.isFile()).map(({ parentPath, name }) => join(parentPath, name));
    return this.add(new Map(paths.sort().map((path) => [relative(dir, path), readFileSync(path)])));
  }

  /** Makes the directory hold the tree and nothing else. */
  restore(tree: string, dir: string): void {
    rmSync(dir, { recursive: true, force: true });
    mkdirSync(dir, { recursive: true });
    writeFiles(dir, this.contentsOf(tree));
  }

  /** As `restore`, with a diff where a critic looks for it. */
  copy(tree: string, diff: string, dir: string): void {
    this.restore(tree, dir);
    writeFiles(dir, [[DIFF_FILE, diff]]);
  }

  changes(from: string, to: string): ChangedFile[] {
    const [before, after] = [this.contentsOf(from), this.contentsOf(to)];
    return [...new Set([...before.keys(), ...after.keys()])].sort().flatMap((path): ChangedFile[] => {
      const [was, is] = [before.get(path), after.get(path)];
      if (was && is) return was.equals(is) ? [] : [{ path, change: 'modified' }];
      return [{ path, change: is ? 'added' : 'deleted' }];
    });
  }

  /** Each changed file's mode and hash, as `changedVersions` gives them. */
  versions(from: string, to: string): Map<string, string> {
    return new Map(
      this.changes(from, to).map(({ path }) => {
        const content = this.contentsOf(to).get(path);
        return [path, content ? `100644 ${hashOf(content)}` : ''];
      }),
    );
  }

  diff(from: string, to: string): string {
    const text = (tree: string, path: string): string => this.contentsOf(tree).get(path)?.toString() ?? '';
    return this.changes(from, to)
      .map(({ path }) => createTwoFilesPatch(`a/${path}`, `b/${path}`, text(from, path), text(to, path)))
      .join('');
  }

  private add(contents: Contents): string {
    const name = hashOf(JSON.stringify([...contents].map(([path, content]) => [path, hashOf(content)])));
    this.trees.set(name, contents);
    return name;
  }

  private contentsOf(tree: string): Contents {
    const contents = this.trees.get(tree);
    if (!contents) throw new Error(`the test has no tree ${tree}`);
    return contents;
  }
}

/** `null` deletes a file. */
export function writeFiles(dir: string, files: Iterable<readonly [string, string | Buffer | null]>): void {
  for (const [path, content] of files) {
    const file = join(dir, path);
    // A real step may have left a link that leads out of the case's directory.
    refusePlantedLink(file, [dir]);
    mkdirSync(dirname(file), { recursive: true });
    if (content === null) rmSync(file, { force: true });
    else writeFileSync(file, content);
  }
}

function hashOf(content: string | Buffer): string {
  return createHash('sha1').update(content).digest('hex');
}
