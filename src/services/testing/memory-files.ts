import { basename, dirname } from 'node:path';
import { type Appender, diskFiles, type Files } from '../../process/files.ts';

/** Reads through to the disk, and keeps whatever is written in memory. */
export class MemoryFiles implements Files {
  private readonly contents = new Map<string, Buffer[]>();
  private readonly dirs = new Set<string>();

  exists(path: string): boolean {
    return this.contents.has(path) || this.dirs.has(path) || diskFiles.exists(path);
  }

  size(path: string): number {
    return this.contents.get(path)?.reduce((sum, { length }) => sum + length, 0) ?? diskFiles.size(path);
  }

  read(path: string, range?: { readonly start: number; readonly end: number }): Buffer | undefined {
    const chunks = this.contents.get(path);
    return chunks ? Buffer.concat(chunks).subarray(range?.start, range?.end) : diskFiles.read(path, range);
  }

  list(dir: string): string[] {
    const own = [...this.dirs, ...this.contents.keys()].filter((path) => path !== dir && dirname(path) === dir);
    return [...new Set([...own.map((path) => basename(path)), ...diskFiles.list(dir)])];
  }

  makeDir(dir: string): void {
    for (let each = dir; !this.dirs.has(each); each = dirname(each)) this.dirs.add(each);
  }

  replace(path: string, text: string): void {
    this.makeDir(dirname(path));
    this.contents.set(path, [Buffer.from(text)]);
  }

  append(path: string): Appender {
    const chunks = this.contents.get(path) ?? [];
    const before = chunks.length;
    this.contents.set(path, chunks);
    return {
      write: (data): void => void chunks.push(Buffer.from(data)),
      takeBack: (): void => void chunks.splice(before),
      close(): void {},
    };
  }

  remove(file: string): void {
    this.contents.delete(file);
  }

  async removeTree(root: string): Promise<void> {
    for (const paths of [this.dirs, this.contents])
      for (const path of paths.keys()) if (`${path}/`.startsWith(`${root}/`)) paths.delete(path);
  }
}
