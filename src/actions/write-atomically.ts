import { randomUUID } from 'node:crypto';
import { link, open, rename, rm, stat, unlink, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { Failure, hasCode } from '../values/failure.ts';

export type Content = string | Uint8Array | AsyncIterable<string | Uint8Array>;

export interface WriteOptions {
  /** 0600 by default. The umask does not apply. */
  readonly mode?: number;
  /** An existing file is a failure, where by default it is replaced. */
  readonly exclusive?: boolean;
  readonly signal?: AbortSignal;
}

/** A reader, or a crash, sees the old file or the whole new one. The parent directory must exist. */
export async function writeAtomically(path: string, content: Content, options: WriteOptions = {}): Promise<void> {
  const found = await stat(path).catch(() => undefined);
  // `/dev/null` is there to be written to, and must never be replaced.
  if (found?.isCharacterDevice() && !options.exclusive) return writeFile(path, content, { signal: options.signal });
  if (found && !found.isFile()) throw new Failure(`cannot write ${path}: file exists, and is not a regular file`);
  await placeAtomically(path, options.exclusive ?? false, async (draft) => {
    const file = await open(draft, 'wx', 0o600);
    try {
      await writeFile(file, content, { signal: options.signal });
      await file.chmod(options.mode ?? 0o600);
      await file.sync();
    } finally {
      await file.close();
    }
  });
}

/** Has `make` build something beside `path`, and then gives it that name in one step. */
export async function placeAtomically(
  path: string,
  exclusive: boolean,
  make: (draft: string) => Promise<void>,
): Promise<void> {
  const draft = join(dirname(path), `.reprise-${randomUUID()}.tmp`);
  try {
    await make(draft);
    await (exclusive ? renameExclusively(draft, path) : rename(draft, path));
  } catch (error) {
    if (hasCode(error, 'EEXIST')) throw fileExists(path);
    if (error instanceof Error && 'syscall' in error) error.message = error.message.replace(draft, path);
    throw error;
  } finally {
    await rm(draft, { force: true, recursive: true }).catch(() => {});
  }
}

/** Renames a regular file, and fails with `EEXIST` where a rename would replace another. */
export async function renameExclusively(from: string, to: string): Promise<void> {
  try {
    await link(from, to);
  } catch (error) {
    if (!hasCode(error, 'EPERM', 'ENOTSUP', 'ENOSYS')) throw error;
    // Some filesystems have no hard links. There the name is claimed first, and so is briefly an empty file.
    await writeFile(to, '', { flag: 'wx' });
    return rename(from, to);
  }
  await unlink(from);
}

export function fileExists(path: string): Failure {
  return new Failure(`cannot write ${path}: file exists; set overwrite: true to replace it`);
}
