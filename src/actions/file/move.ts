import { lstat, readdir, rename, rm } from 'node:fs/promises';
import { Failure, hasCode } from '../../values/failure.ts';
import type { Attempt } from '../action.ts';
import { ifPresent, resolvePath } from '../paths.ts';
import { placeAtomically, renameExclusively } from '../write-atomically.ts';
import type { MoveInputs } from './actions.ts';
import { checkEndpoints, executeCopy, planCopy } from './copy.ts';
import { outcome, report } from './report.ts';
import { createParents, removablePath } from './write.ts';

export async function move(inputs: MoveInputs, attempt: Attempt): Promise<void> {
  const source = removablePath('move', inputs.source, attempt);
  const destination = resolvePath(inputs.destination, attempt);
  const stats = await lstat(source);
  await checkEndpoints(source, stats, destination);
  await checkDestination(destination, inputs.overwrite);

  if (!inputs.dry_run) {
    if (inputs.create_dirs) await createParents(destination);
    const exclusive = stats.isFile() && !inputs.overwrite;
    try {
      await (exclusive ? renameExclusively(source, destination) : rename(source, destination));
    } catch (error) {
      if (hasCode(error, 'EEXIST')) throw destinationExists(destination);
      if (!hasCode(error, 'EXDEV')) throw error;
      if (stats.isDirectory() && !inputs.recursive) {
        throw new Failure(`recursive is required to move a directory across filesystems: ${source}`);
      }
      const options = { signal: attempt.signal };
      await placeAtomically(destination, exclusive, async (temporary) =>
        executeCopy(await planCopy(source, temporary, options), options),
      );
      await rm(source, { recursive: true });
    }
  }
  report(attempt, { operation: 'move', source, destination, ...outcome('moved', inputs.dry_run) });
}

async function checkDestination(destination: string, overwrite: boolean): Promise<void> {
  const existing = await ifPresent(lstat(destination));
  if (!existing) return;
  if (!overwrite) throw destinationExists(destination);
  const isReplaceable = existing.isDirectory()
    ? (await readdir(destination)).length === 0
    : existing.isFile() || existing.isSymbolicLink();
  if (!isReplaceable) {
    throw new Failure(
      `destination exists: ${destination}; overwrite replaces only a file, a symlink or an empty directory`,
    );
  }
}

function destinationExists(destination: string): Failure {
  return new Failure(`destination exists: ${destination}; set overwrite: true to replace it`);
}
