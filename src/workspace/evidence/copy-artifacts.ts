import { constants } from 'node:fs';
import { type FileHandle, lstat, open, readdir, realpath } from 'node:fs/promises';
import { dirname, join, sep } from 'node:path';
import type { EvidenceFile } from '../../run/evidence.ts';
import { Failure, hasCode, messageOf } from '../../values/failure.ts';
import type { Variables } from '../../values/scope.ts';
import { StreamMasker } from '../../values/stream-masker.ts';
import { saveCopy, syncDirectories } from '../storage/file-copies.ts';
import { KnownSecrets } from '../storage/known-secrets.ts';
import { SecretSearch } from '../storage/secret-search.ts';

const CHUNK_BYTES = 2 ** 20;

/** Copies the listed artifacts into the evidence directory. A listed directory stands for the files below it. */
export async function copyArtifacts(
  dir: string,
  artifactsDir: string,
  paths: readonly string[],
  secrets: Variables,
  signal: AbortSignal,
): Promise<EvidenceFile[]> {
  const files = new Map<string, EvidenceFile>();
  const known = await KnownSecrets.open(join(dir, 'files'), secrets);

  async function visit(path: string, isListed: boolean): Promise<void> {
    if (files.has(path)) return;
    try {
      signal.throwIfAborted();
      const real = await realPathInside(artifactsDir, path);
      if (!(await lstat(real)).isDirectory()) {
        if (known.isSuspect(path))
          throw new Failure('it held a secret, and the run no longer has all the values to mask');
        files.set(path, { path, ...(await copyFile(dir, real, secrets, signal)) });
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
  await known.save(copies.filter(({ isMasked }) => isMasked).map(({ path }) => path));
  if (copies.some((file) => file.blob)) await syncDirectories(join(dir, 'files'), dir, dirname(dir));
  return copies;
}

async function realPathInside(artifactsDir: string, path: string): Promise<string> {
  const root = await realpath(artifactsDir);
  const real = await realpath(join(root, path));
  if (!(real + sep).startsWith(root + sep)) throw new Failure('it leads outside the artifact directory');
  return real;
}

/** A listed diff or log may repeat a secret from the checkout, so the copy is masked. */
async function copyFile(
  dir: string,
  path: string,
  secrets: Variables,
  signal: AbortSignal,
): Promise<Omit<EvidenceFile, 'path'>> {
  // Without O_NONBLOCK, opening a FIFO waits for a writer.
  const source = await open(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    const stats = await source.stat();
    if (!stats.isFile()) throw new Failure('it is not a regular file');
    const content = (): AsyncIterable<Buffer> => firstBytes(source, stats.size, signal);
    if (!(await new SecretSearch(secrets).findsIn(content()))) return await saveCopy(dir, content());
    return { ...(await saveCopy(dir, masking(content(), secrets))), isMasked: true };
  } finally {
    await source.close();
  }
}

/** The limit ends the copy of a log that is still growing. */
async function* firstBytes(source: FileHandle, limit: number, signal: AbortSignal): AsyncGenerator<Buffer> {
  for (let at = 0; at < limit; ) {
    signal.throwIfAborted();
    const { bytesRead, buffer } = await source.read(Buffer.allocUnsafe(Math.min(CHUNK_BYTES, limit - at)), {
      position: at,
    });
    if (bytesRead === 0) return;
    at += bytesRead;
    yield buffer.subarray(0, bytesRead);
  }
}

async function* masking(content: AsyncIterable<Buffer>, secrets: Variables): AsyncGenerator<Uint8Array> {
  const masker = new StreamMasker(secrets);
  for await (const chunk of content) yield masker.push(chunk);
  yield masker.flush();
}
