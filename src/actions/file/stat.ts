import { lstat, stat } from 'node:fs/promises';
import type { Attempt } from '../action.ts';
import { ifPresent, resolvePath } from '../paths.ts';
import type { StatInputs } from './actions.ts';
import { describeFile, report } from './report.ts';

export async function statFile(inputs: StatInputs, attempt: Attempt): Promise<void> {
  const path = resolvePath(inputs.path, attempt);
  const lookup = inputs.follow_symlinks ? stat(path) : lstat(path);
  const stats = await (inputs.missing_ok ? ifPresent(lookup) : lookup);
  report(attempt, { operation: 'stat', path, exists: stats !== undefined, ...(stats && describeFile(stats)) });
}
