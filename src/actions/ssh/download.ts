import { chmod, lstat, mkdir, mkdtemp, readdir, rename, rm, stat } from 'node:fs/promises';
import { dirname, join, posix } from 'node:path';
import { makeDirs } from '../../process/make-dirs.ts';
import { Failure } from '../../values/failure.ts';
import type { Attempt } from '../action.ts';
import { ifPresent, physicalPath, resolvePath } from '../paths.ts';
import type { TransferInputs } from './actions.ts';
import { SshClient } from './client.ts';
import { notAFilePath, remotePath, runBatch, sftpCommand } from './sftp.ts';

/** Fetches everything into a temporary directory first, so a transfer that fails leaves the destination as it was. */
export async function download(inputs: TransferInputs, attempt: Attempt): Promise<void> {
  const from = remotePath(inputs.source);
  const to = await physicalPath(resolvePath(inputs.destination, attempt));
  // A directory may be a filesystem of its own, and a rename cannot cross into one.
  const near = (await ifPresent(stat(to)))?.isDirectory() ? to : dirname(to);
  makeDirs(near);
  const staging = await mkdtemp(join(near, '.reprise-'));
  try {
    const copy = join(staging, 'copy');
    const commands = [sftpCommand('get -Rpf', from, copy)];
    const warnings = await runBatch(new SshClient(inputs, attempt), commands, { signal: attempt.signal });
    attempt.stderr(warnings);
    if (inputs.destination.endsWith('/') && !(await lstat(copy)).isDirectory()) throw notAFilePath();
    await merge({ copy, from, to }, attempt);
    refuseIncomplete(warnings);
  } finally {
    await openUp(staging);
    await rm(staging, { recursive: true, force: true });
  }
}

/** `sftp` cannot read a link. It passes over one with a warning, and still succeeds. */
function refuseIncomplete(warnings: string): void {
  const [first, ...others] = warnings.match(/^.*(?=: not a regular file)/gm) ?? [];
  if (!first) return;
  const names = first.replace(/^download /, '') + (others.length > 0 ? ` and ${others.length} more` : '');
  throw new Failure(
    `the copy is incomplete: it has every regular file, but not ${names}. A link or a special file inside a directory ` +
      'cannot be downloaded; pack the directory with tar, and download that',
  );
}

async function merge({ copy, from, to }: Record<'copy' | 'from' | 'to', string>, attempt: Attempt): Promise<void> {
  const stats = await lstat(copy);
  const existing = await ifPresent(lstat(to));
  if (!stats.isDirectory()) {
    if (existing && !existing.isFile() && !existing.isSymbolicLink()) {
      throw new Failure(`cannot write ${to}: it exists, and is not a regular file`);
    }
    await rename(copy, to);
    attempt.stdout(`Downloaded ${from} (${stats.size} bytes) to ${to}\n`);
    return;
  }
  // A link is not followed, since it could lead out of the destination.
  if (existing && !existing.isDirectory()) throw new Failure(`cannot write into ${to}: it is a file or a link`);
  if (!existing) await mkdir(to, { mode: 0o700 });
  await chmod(copy, 0o700);
  for (const name of (await readdir(copy)).sort()) {
    await merge({ copy: join(copy, name), from: posix.join(from, name), to: join(to, name) }, attempt);
  }
  if (!existing) await chmod(to, stats.mode & 0o777);
}

/** A directory that arrived read-only could not be emptied. */
async function openUp(dir: string): Promise<void> {
  await chmod(dir, 0o700);
  for (const entry of await readdir(dir, { withFileTypes: true })) {
    if (entry.isDirectory()) await openUp(join(dir, entry.name));
  }
}
