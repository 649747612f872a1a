import { chmod, mkdir } from 'node:fs/promises';
import type { Attempt } from '../action.ts';
import { resolvePath } from '../paths.ts';
import type { MkdirInputs } from './actions.ts';
import { outcome, report } from './report.ts';

export async function makeDirectory(inputs: MkdirInputs, attempt: Attempt): Promise<void> {
  const path = resolvePath(inputs.path, attempt);
  if (!inputs.dry_run) {
    const isNew = await mkdir(path, { recursive: true, mode: (inputs.mode ?? 0o750) | 0o700 });
    // The umask must not narrow a mode that was asked for.
    if (isNew && inputs.mode !== undefined) await chmod(path, inputs.mode);
  }
  report(attempt, { operation: 'mkdir', path, ...outcome('created', inputs.dry_run) });
}
