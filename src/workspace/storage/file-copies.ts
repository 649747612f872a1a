import { mkdir, open, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { Failure } from '../../values/failure.ts';

/** Where the copy of a file is kept. */
export function evidenceFilePath(dir: string, blob: string): string {
  if (!/^[0-9a-f]{64}$/.test(blob)) throw new Failure(`"${blob}" is not the hash of an evidence file`);
  return join(dir, 'files', blob);
}

/** Stores the content under its SHA-256 hash. */
export async function saveCopy(
  dir: string,
  content: AsyncIterable<Uint8Array>,
): Promise<{ blob: string; size: number }> {
  const { createHash, randomUUID } = await import('node:crypto');
  const folder = join(dir, 'files');
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const partial = join(folder, `${randomUUID()}.partial`);
  const copy = await open(partial, 'wx', 0o400);
  try {
    const hash = createHash('sha256');
    let size = 0;
    for await (const chunk of content) {
      hash.update(chunk);
      await copy.writeFile(chunk);
      size += chunk.length;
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

/** Syncs the directories, so that new files in them survive a crash. */
export async function syncDirectories(...paths: readonly string[]): Promise<void> {
  for (const path of paths) {
    const handle = await open(path, 'r');
    await handle.sync().finally(() => handle.close());
  }
}

/** Steps can write to the evidence directory, and disks fail. So a copy is checked against its hash before it is shown. */
export async function verifyCopy(content: AsyncIterable<Uint8Array>, blob: string, title: string): Promise<void> {
  if ((await hashOf('sha256', content)) !== blob) throw altered(title);
}

export function altered(title: string): Failure {
  return new Failure(`${title} no longer matches its hash, so it is not shown`);
}

export async function hashOf(algorithm: string, content: AsyncIterable<Uint8Array>): Promise<string> {
  const hash = (await import('node:crypto')).createHash(algorithm);
  for await (const chunk of content) hash.update(chunk);
  return hash.digest('hex');
}
