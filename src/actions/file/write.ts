import { chmod, lstat, open, rm } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import { makeDirs } from '../../process/make-dirs.ts';
import { Failure, hasCode } from '../../values/failure.ts';
import type { Attempt, ExecutionContext } from '../action.ts';
import type { Inputs } from '../inputs.ts';
import { ifPresent, resolvePath } from '../paths.ts';
import { fileExists, writeAtomically } from '../write-atomically.ts';
import type { DeleteInputs, MkdirInputs, WriteInputs } from './actions.ts';
import type { writeInputs } from './inputs.ts';
import { outcome, report } from './report.ts';

export type ContentInputs = Inputs<typeof writeInputs>;

export async function writeFile(inputs: WriteInputs, attempt: Attempt): Promise<void> {
  const path = resolvePath(inputs.path, attempt);
  if (!inputs.dry_run) {
    if (inputs.create_dirs) await createParents(path);
    await writeContent(path, inputs);
  }
  const bytes = Buffer.byteLength(inputs.content);
  report(attempt, { operation: 'write', path, bytes, ...outcome('created', inputs.dry_run) });
}

export async function createParents(path: string): Promise<void> {
  makeDirs(dirname(path), 0o750);
}

export async function writeContent(path: string, { content, mode, overwrite, atomic }: ContentInputs): Promise<void> {
  if (atomic) return writeAtomically(path, content, { mode, exclusive: !overwrite });
  const file = await open(path, overwrite ? 'w' : 'wx', 0o600).catch((error) => {
    throw hasCode(error, 'EEXIST') ? fileExists(path) : error;
  });
  try {
    if (mode !== undefined) await file.chmod(mode);
    await file.writeFile(content);
  } finally {
    await file.close();
  }
}

export async function makeDirectory(inputs: MkdirInputs, attempt: Attempt): Promise<void> {
  const path = resolvePath(inputs.path, attempt);
  if (!inputs.dry_run) {
    const isNew = makeDirs(path, (inputs.mode ?? 0o750) | 0o700);
    // The umask must not narrow a mode that was asked for.
    if (isNew && inputs.mode !== undefined) await chmod(path, inputs.mode);
  }
  report(attempt, { operation: 'mkdir', path, ...outcome('created', inputs.dry_run) });
}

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
export function removablePath(verb: string, given: string, context: ExecutionContext): string {
  const path = resolvePath(given, context);
  if (dirname(path) === path) throw new Failure(`refusing to ${verb} filesystem root`);
  if (['.', '..'].includes(basename(given)) || /^~\/*$/.test(given)) {
    throw new Failure(`refusing to ${verb} "${given}"; if you mean ${path}, give that path`);
  }
  return path;
}
