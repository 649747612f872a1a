import { constants } from 'node:fs';
import { lstat, open, readdir, realpath } from 'node:fs/promises';
import { dirname, join, sep } from 'node:path';
import type { EvidenceFile } from '../../run/evidence.ts';
import { Failure, hasCode, messageOf } from '../../values/failure.ts';
import { storeBlob, syncDirectories } from './blobs.ts';

/** Copies the listed artifacts into the evidence directory. A listed directory stands for the files below it. */
export async function copyArtifacts(
  dir: string,
  artifactsDir: string,
  paths: readonly string[],
  signal: AbortSignal,
): Promise<EvidenceFile[]> {
  const files = new Map<string, EvidenceFile>();

  async function visit(path: string, isListed: boolean): Promise<void> {
    if (files.has(path)) return;
    try {
      signal.throwIfAborted();
      const real = await realPathInside(artifactsDir, path);
      if (!(await lstat(real)).isDirectory()) {
        files.set(path, { path, ...(await copyFile(dir, real, signal)) });
        return;
      }
      // A link found on the way down may lead back up.
      if (!isListed && (await lstat(join(artifactsDir, path))).isSymbolicLink()) {
        throw new Failure('it is a link to a directory');
      }
      const names = (await readdir(real)).sort();
      if (isListed && names.length === 0) files.set(path, { path });
      for (const name of names) await visit(join(path, name), false);
    } catch (error) {
      files.set(path, hasCode(error, 'ENOENT', 'ENOTDIR') ? { path } : { path, problem: messageOf(error) });
    }
  }

  for (const path of paths) await visit(path, true);
  const copies = [...files.values()];
  if (copies.some((file) => file.blob)) await syncDirectories(join(dir, 'files'), dir, dirname(dir));
  return copies;
}

async function realPathInside(artifactsDir: string, path: string): Promise<string> {
  const root = await realpath(artifactsDir);
  const real = await realpath(join(root, path));
  if (!(real + sep).startsWith(root + sep)) throw new Failure('it leads outside the artifact directory');
  return real;
}

async function copyFile(dir: string, path: string, signal: AbortSignal): Promise<{ blob: string; size: number }> {
  // Without O_NONBLOCK, opening a FIFO waits for a writer.
  const source = await open(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    const stats = await source.stat();
    if (!stats.isFile()) throw new Failure('it is not a regular file');
    return await storeBlob(dir, source, stats.size, signal);
  } finally {
    await source.close();
  }
}
