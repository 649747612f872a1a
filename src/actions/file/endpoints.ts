import type { Stats } from 'node:fs';
import { lstat, stat } from 'node:fs/promises';
import { Failure } from '../../values/failure.ts';
import { ifPresent, isWithin, physicalPath } from '../paths.ts';

export function identityOf(stats: Stats): string {
  return `${stats.dev}:${stats.ino}`;
}

/** Refuses a copy or move onto its own source or into it, by whatever names the two go. */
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
