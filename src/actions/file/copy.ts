import { constants, type Stats } from 'node:fs';
import { chmod, copyFile, lstat, readdir, readlink, stat, symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { makeDirs } from '../../process/make-dirs.ts';
import { Failure } from '../../values/failure.ts';
import type { Attempt } from '../action.ts';
import { ifPresent, isWithin, physicalPath, resolvePath } from '../paths.ts';
import { fileExists, placeAtomically } from '../write-atomically.ts';
import type { CopyInputs } from './actions.ts';
import { outcome, report } from './report.ts';
import { createParents } from './write.ts';

interface CopyOptions {
  readonly overwrite?: boolean;
  readonly followsLinks?: boolean;
  readonly signal: AbortSignal;
}

interface PlannedCopy {
  readonly from: string;
  readonly to: string;
  readonly stats: Stats;
}

export async function copy(inputs: CopyInputs, attempt: Attempt): Promise<void> {
  const source = resolvePath(inputs.source, attempt);
  const destination = resolvePath(inputs.destination, attempt);
  const stats = await (inputs.follow_symlinks ? stat(source) : lstat(source));
  await checkEndpoints(source, stats, destination);
  if (stats.isDirectory() && !inputs.recursive) {
    throw new Failure(`recursive is required to copy a directory: ${source}`);
  }

  const options = { overwrite: inputs.overwrite, followsLinks: inputs.follow_symlinks, signal: attempt.signal };
  const plan = await planCopy(source, destination, options);
  if (!inputs.dry_run) {
    if (inputs.create_dirs || stats.isDirectory()) await createParents(destination);
    await executeCopy(plan, options);
  }
  const files = plan.filter((entry) => !entry.stats.isDirectory());
  report(attempt, {
    operation: 'copy',
    source,
    destination,
    files: files.length,
    directories: plan.length - files.length,
    bytes: files.reduce((sum, { stats }) => sum + (stats.isFile() ? stats.size : 0), 0),
    ...outcome('copied', inputs.dry_run),
  });
}

/** Lists everything to copy, parents first, and finds any conflict before the first change is made. */
export async function planCopy(source: string, destination: string, options: CopyOptions): Promise<PlannedCopy[]> {
  const plan: PlannedCopy[] = [];
  async function visit(from: string, to: string, ancestors: readonly string[]): Promise<void> {
    options.signal.throwIfAborted();
    const stats = await (options.followsLinks ? stat(from) : lstat(from));
    const existing = await ifPresent(stats.isDirectory() ? stat(to) : lstat(to));
    if (existing && existing.isDirectory() !== stats.isDirectory()) {
      throw new Failure(`cannot copy ${from} to ${to}: file exists, and only one of the two is a directory`);
    }
    plan.push({ from, to, stats });
    if (stats.isDirectory()) {
      if (ancestors.includes(identityOf(stats))) throw new Failure(`cannot copy ${from}: its symlinks form a loop`);
      const chain = [...ancestors, identityOf(stats)];
      for (const name of await readdir(from)) await visit(join(from, name), join(to, name), chain);
    } else if (!stats.isFile() && !stats.isSymbolicLink()) {
      throw new Failure(`cannot copy ${from}: it is not a file, a directory or a symlink`);
    } else if (existing) {
      if (!options.overwrite) throw fileExists(to);
      if (!existing.isFile() && !existing.isSymbolicLink())
        throw new Failure(`cannot replace ${to}: not a regular file`);
      if (stats.isSymbolicLink()) await checkEndpoints(from, stats, to);
    }
  }
  await visit(source, destination, []);
  return plan;
}

export async function executeCopy(plan: readonly PlannedCopy[], { overwrite, signal }: CopyOptions): Promise<void> {
  const created: PlannedCopy[] = [];
  for (const entry of plan) {
    const { from, to, stats } = entry;
    signal.throwIfAborted();
    if (stats.isDirectory()) {
      if (makeDirs(to, 0o700)) created.push(entry);
    } else if (stats.isFile()) {
      await placeAtomically(to, !overwrite, (temporary) => copyFile(from, temporary, constants.COPYFILE_FICLONE));
    } else {
      const target = await readlink(from);
      await (overwrite ? placeAtomically(to, false, (temporary) => symlink(target, temporary)) : symlink(target, to));
    }
  }
  // Last, because a read-only directory could not have been filled.
  for (const { to, stats } of created.reverse()) await chmod(to, stats.mode & 0o7777);
}

function identityOf(stats: Stats): string {
  return `${stats.dev}:${stats.ino}`;
}

/** Refuses a copy or move onto or into its own source, including through links. */
export async function checkEndpoints(source: string, stats: Stats, destination: string): Promise<void> {
  const existing = await ifPresent(lstat(destination));
  // A link put in place of the file that it points to would destroy that file.
  const pointedTo = stats.isSymbolicLink() ? await stat(source).catch(() => stats) : stats;
  if (source === destination || (existing && [stats, pointedTo].map(identityOf).includes(identityOf(existing)))) {
    throw new Failure(`source and destination must differ: ${source} and ${destination} are the same file`);
  }
  if (stats.isDirectory() && isWithin(await physicalPath(source), await physicalPath(destination))) {
    throw new Failure(`destination must not be inside source: ${destination} is in ${source}`);
  }
}
