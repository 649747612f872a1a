import { constants } from 'node:fs';
import { type FileHandle, open, realpath, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { isWithin } from '../../actions/paths.ts';
import { hasCode, Refusal } from '../../values/failure.ts';

/** A file of a run, or a byte range of one. */
export interface RunFile {
  /** The run's directory, which the path may not leave. */
  readonly root: string;
  readonly path: string;
  /** What to call it when it is missing. */
  readonly title: string;
  readonly start?: number;
  readonly end?: number;
}

/** Offsets are relative to the start of the range. */
export interface Bytes {
  /** As it was when the file was opened. */
  readonly size: number;
  read(from: number, to: number): Promise<Buffer>;
}

const CHUNK_BYTES = 256 * 1024;

export async function withBytes<T>(file: RunFile, use: (bytes: Bytes) => Promise<T>): Promise<T> {
  const handle = await openConfined(file);
  try {
    return await use(await bytesOf(handle, file));
  } finally {
    await handle.close();
  }
}

export async function* chunksOf(bytes: Bytes, from = 0, to = bytes.size): AsyncGenerator<Buffer> {
  for (let at = from; at < to; at += CHUNK_BYTES) yield await bytes.read(at, Math.min(at + CHUNK_BYTES, to));
}

/** The file is open only while it is being read. */
export async function* streamFile(file: RunFile, size: number): AsyncGenerator<Buffer> {
  const handle = await openConfined(file);
  try {
    yield* chunksOf(await bytesOf(handle, file), 0, size);
  } finally {
    await handle.close();
  }
}

/** The path with its links resolved. Steps can write to a run's directories, so even the root may have become a link. */
export async function confinedPath({ root, path, title }: RunFile): Promise<string> {
  try {
    const physical = await realpath(path);
    if (isWithin(join(await realpath(dirname(root)), basename(root)), physical)) return physical;
  } catch (error) {
    if (!hasCode(error, 'ENOENT', 'ENOTDIR', 'ELOOP', 'ENAMETOOLONG', 'EACCES')) throw error;
  }
  throw new Refusal('not-found', `${title} not found`);
}

async function openConfined(file: RunFile): Promise<FileHandle> {
  const physical = await confinedPath(file);
  const unreadable = new Refusal('not-found', `${file.title} is not a readable file`);
  // Without O_NONBLOCK, opening a named pipe would wait for ever.
  const handle = await open(physical, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK).catch(
    (error) => {
      throw hasCode(error, 'ENOENT', 'ELOOP', 'EACCES', 'ENXIO') ? unreadable : error;
    },
  );
  try {
    // A directory on the way may have been swapped for a link since the path was resolved.
    const [opened, named] = [await handle.stat(), await stat(await confinedPath(file))];
    if (!opened.isFile() || opened.ino !== named.ino || opened.dev !== named.dev) throw unreadable;
    return handle;
  } catch (error) {
    await handle.close();
    throw error;
  }
}

async function bytesOf(handle: FileHandle, { start = 0, end = Number.POSITIVE_INFINITY }: RunFile): Promise<Bytes> {
  const size = Math.max(0, Math.min(end, (await handle.stat()).size) - start);
  return {
    size,
    async read(from, to): Promise<Buffer> {
      const buffer = Buffer.allocUnsafe(Math.max(0, Math.min(to, size) - from));
      const { bytesRead } = await handle.read(buffer, 0, buffer.length, start + from);
      return buffer.subarray(0, bytesRead);
    },
  };
}
