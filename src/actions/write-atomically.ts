import { randomUUID } from 'node:crypto';
import { link, open, rename, rm, stat, unlink, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { Failure, hasCode } from '../values/failure.ts';

type FileContent = string | Uint8Array | AsyncIterable<string | Uint8Array>;

interface WriteOptions {
  /** 0600 by default. The umask does not apply. */
  readonly mode?: number;
  /** An existing file is a failure, where by default it is replaced. */
  readonly exclusive?: boolean;
  readonly signal?: AbortSignal;
  /** Runs once all of the content is on disk. If it fails, the file stays as it was. */
  beforeReplacing?(): Promise<void>;
}

/** Writes a file so that a reader, or a crash, sees the old content or all of the new. The directory must exist. */
export async function writeAtomically(path: string, content: FileContent, options: WriteOptions = {}): Promise<void> {
  const found = await stat(path).catch(() => undefined);
  // `/dev/null` is there to be written to, and must never be replaced.
  if (found?.isCharacterDevice() && !options.exclusive) {
    await writeFile(path, content, { signal: options.signal });
    return options.beforeReplacing?.();
  }
  if (found && !found.isFile()) throw new Failure(`cannot write ${path}: file exists, and is not a regular file`);
  if (typeof content === 'string' || content instanceof Uint8Array) return replace(path, content, options);
  // A stream may last for hours. It is gathered in a file with no name, of which a killed process leaves nothing.
  const gathered = await withTemporary(path, (temporary) => open(temporary, 'wx+', 0o600));
  try {
    await writeFile(gathered, content, { signal: options.signal });
    await replace(path, gathered.createReadStream({ start: 0 }), options);
  } finally {
    await gathered.close();
  }
}

function replace(path: string, content: FileContent, options: WriteOptions): Promise<void> {
  return placeAtomically(path, options.exclusive ?? false, async (temporary) => {
    const file = await open(temporary, 'wx', 0o600);
    try {
      await writeFile(file, content, { signal: options.signal });
      await file.chmod(options.mode ?? 0o600);
      await file.sync();
    } finally {
      await file.close();
    }
    await options.beforeReplacing?.();
  });
}

/** Calls `make` to create a file or directory at a temporary path, and then renames it to `path`. */
export async function placeAtomically(
  path: string,
  exclusive: boolean,
  make: (temporary: string) => Promise<void>,
): Promise<void> {
  await withTemporary(path, async (temporary) => {
    await make(temporary);
    await (exclusive ? renameExclusively(temporary, path) : rename(temporary, path));
  });
}

/** Lends a name beside `path`, and removes what it then names. Errors speak of `path`. */
async function withTemporary<T>(path: string, use: (temporary: string) => Promise<T>): Promise<T> {
  const temporary = join(dirname(path), `.reprise-${randomUUID()}.tmp`);
  try {
    return await use(temporary);
  } catch (error) {
    if (hasCode(error, 'EEXIST')) throw fileExists(path);
    if (error instanceof Error && 'syscall' in error) error.message = error.message.replace(temporary, path);
    throw error;
  } finally {
    await rm(temporary, { force: true, recursive: true }).catch(() => {});
  }
}

/** Renames a regular file, and fails with `EEXIST` where a rename would replace another. */
export async function renameExclusively(from: string, to: string): Promise<void> {
  try {
    await link(from, to);
  } catch (error) {
    if (!hasCode(error, 'EPERM', 'ENOTSUP', 'ENOSYS')) throw error;
    // Some filesystems have no hard links. There, an empty file reserves the name first.
    await writeFile(to, '', { flag: 'wx' });
    return rename(from, to);
  }
  await unlink(from);
}

export function fileExists(path: string): Failure {
  return new Failure(`cannot write ${path}: file exists; set overwrite: true to replace it`);
}
