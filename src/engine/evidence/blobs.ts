import { type FileHandle, mkdir, open, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { Failure } from '../../values/failure.ts';

/** Where the copy of a file is kept. */
export function evidenceFilePath(dir: string, blob: string): string {
  if (!/^[0-9a-f]{64}$/.test(blob)) throw new Failure(`"${blob}" is not the hash of an evidence file`);
  return join(dir, 'files', blob);
}

/** Keeps the first `limit` bytes of a file under their hash. The limit ends the copy of a log that is still growing. */
export async function storeBlob(
  dir: string,
  source: FileHandle,
  limit: number,
  signal: AbortSignal,
): Promise<{ blob: string; size: number }> {
  const { createHash, randomUUID } = await import('node:crypto');
  const folder = join(dir, 'files');
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const partial = join(folder, `${randomUUID()}.partial`);
  const copy = await open(partial, 'wx', 0o400);
  try {
    const hash = createHash('sha256');
    const buffer = Buffer.allocUnsafe(Math.min(limit, 1024 * 1024));
    let size = 0;
    while (size < limit) {
      signal.throwIfAborted();
      const { bytesRead } = await source.read(buffer, 0, Math.min(buffer.length, limit - size), size);
      if (bytesRead === 0) break;
      const chunk = buffer.subarray(0, bytesRead);
      hash.update(chunk);
      await copy.writeFile(chunk);
      size += bytesRead;
    }
    await copy.sync();
    const blob = hash.digest('hex');
    await rename(partial, evidenceFilePath(dir, blob));
    return { blob, size };
  } finally {
    await copy.close();
    await rm(partial, { force: true });
  }
}

/** Makes the names in these directories as durable as their files. */
export async function syncDirectories(...paths: readonly string[]): Promise<void> {
  for (const path of paths) {
    const handle = await open(path, 'r');
    await handle.sync().finally(() => handle.close());
  }
}
