import { lstat, rm } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import { Failure } from '../../values/failure.ts';
import type { Attempt, Workplace } from '../action.ts';
import { ifPresent, resolvePath } from '../paths.ts';
import type { DeleteInputs } from './actions.ts';
import { outcome, report } from './report.ts';

export async function deleteFile(inputs: DeleteInputs, attempt: Attempt): Promise<void> {
  const path = removablePath('delete', inputs.path, attempt);
  const stats = await (inputs.missing_ok ? ifPresent(lstat(path)) : lstat(path));
  if (stats?.isDirectory() && !inputs.recursive) {
    throw new Failure(`recursive is required to delete a directory: ${path}`);
  }
  if (stats && !inputs.dry_run) await rm(path, { recursive: inputs.recursive });
  report(attempt, {
    operation: 'delete',
    path,
    ...outcome('deleted', inputs.dry_run),
    ...(!stats && { deleted: false }),
  });
}

/** Refuses what `/${NAME}`, `./${NAME}` and `~/${NAME}` become when the name is empty. */
export function removablePath(verb: string, given: string, place: Workplace): string {
  const path = resolvePath(given, place);
  if (dirname(path) === path) throw new Failure(`refusing to ${verb} filesystem root`);
  if (['.', '..'].includes(basename(given)) || /^~\/*$/.test(given)) {
    throw new Failure(`refusing to ${verb} "${given}"; if you mean ${path}, give that path`);
  }
  return path;
}
