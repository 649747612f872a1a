import {
  closeSync,
  existsSync,
  fstatSync,
  ftruncateSync,
  openSync,
  promises,
  readdirSync,
  readFileSync,
  readSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { hasCode } from '../values/failure.ts';
import { makeDirs } from './make-dirs.ts';

/**
 * The files that the engine keeps for a run: logs, spools and directories. Paths are absolute, and whatever is created
 * is private to the user. A missing file is no error, except for a missing parent in `append`.
 */
export interface Files {
  exists(path: string): boolean;
  /** Zero if it is missing. */
  size(path: string): number;
  /** The whole file, or as much of the range as it has. */
  read(path: string, range?: { readonly start: number; readonly end: number }): Buffer | undefined;
  /** The names in a directory. */
  list(dir: string): string[];
  /** With its parents. */
  makeDir(dir: string): void;
  /** Readers see the old text or the new, never a part. It creates the parents, and by default syncs the text. */
  replace(path: string, text: string, options?: { readonly mode?: number; readonly flush?: boolean }): void;
  /** Creates the file if it is missing. */
  append(path: string): Appender;
  remove(file: string): void;
  removeTree(path: string): Promise<void>;
}

/** A file that is open for writing at its end. */
export interface Appender {
  write(data: string | Uint8Array): void;
  /** Cuts the file back to the size that it had when it was opened. */
  takeBack(): void;
  close(): void;
}

export const diskFiles: Files = {
  exists: (path): boolean => existsSync(path),
  size: (path): number => statSync(path, { throwIfNoEntry: false })?.size ?? 0,
  read: (path, range): Buffer | undefined =>
    unlessMissing(() => (range ? readRange(path, range.start, range.end) : readFileSync(path))),
  list: (dir): string[] => unlessMissing(() => readdirSync(dir)) ?? [],
  makeDir: (dir): void => void makeDirs(dir, 0o700),
  replace(path, text, { mode = 0o600, flush = true } = {}): void {
    diskFiles.makeDir(dirname(path));
    const draft = `${path}.${process.pid}`;
    // Made anew, so that it has this mode and owner whatever lay there.
    diskFiles.remove(draft);
    writeFileSync(draft, text, { mode, flush, flag: 'wx' });
    renameSync(draft, path);
  },
  append(path): Appender {
    const fd = openSync(path, 'a', 0o600);
    const before = fstatSync(fd);
    return {
      write: (data): void => writeFileSync(fd, data),
      takeBack(): void {
        if (before.isFile()) ftruncateSync(fd, before.size);
      },
      close: (): void => closeSync(fd),
    };
  },
  remove: (file): void => rmSync(file, { force: true }),
  // Another process may be adding a file to it.
  removeTree: (path): Promise<void> => promises.rm(path, { recursive: true, force: true, maxRetries: 2 }),
};

/** Adds to a file's end, and closes it. */
export function appendTo(files: Files, path: string, text: string): void {
  const file = files.append(path);
  try {
    file.write(text);
  } finally {
    file.close();
  }
}

export function readRange(path: string, start: number, end: number): Buffer {
  const fd = openSync(path, 'r');
  try {
    const buffer = Buffer.allocUnsafe(Math.max(0, Math.min(end, fstatSync(fd).size) - start));
    return buffer.subarray(0, readSync(fd, buffer, 0, buffer.length, start));
  } finally {
    closeSync(fd);
  }
}

export function unlessMissing<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (hasCode(error, 'ENOENT')) return undefined;
    throw error;
  }
}
