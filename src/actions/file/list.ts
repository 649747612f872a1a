import { lstat, readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { Failure } from '../../values/failure.ts';
import type { JsonObject } from '../../values/json.ts';
import type { Attempt } from '../action.ts';
import { ifPresent, resolvePath } from '../paths.ts';
import type { ListInputs } from './actions.ts';
import { describeFile, report } from './report.ts';

export async function listFiles(inputs: ListInputs, attempt: Attempt): Promise<void> {
  const path = resolvePath(inputs.path, attempt);
  report(attempt, { operation: 'list', path, ...(await listEntries(path, '.', inputs, attempt.signal)) });
}

/** The count and entries of the directory `start`. It, the pattern and the entries' paths are relative to `root`. */
export async function listEntries(
  root: string,
  start: string,
  inputs: Omit<ListInputs, 'path'>,
  signal: AbortSignal,
): Promise<JsonObject> {
  if (!(await stat(join(root, start))).isDirectory()) {
    throw new Failure(`path must be a directory: ${join(root, start)}`);
  }
  const entries: (JsonObject & { path: string })[] = [];
  const directories = [start];
  for (const directory of directories) {
    for (const name of await readdir(join(root, directory))) {
      signal.throwIfAborted();
      const path = join(directory, name);
      const stats = await ifPresent(lstat(join(root, path)));
      if (!stats) continue;
      const isDir = stats.isDirectory();
      if (isDir && inputs.recursive) directories.push(path);
      if ((isDir && !inputs.include_dirs) || inputs.pattern?.(path) === false) continue;
      entries.push({
        path,
        ...describeFile(stats),
        isDir,
        isRegular: stats.isFile(),
        isSymlink: stats.isSymbolicLink(),
      });
    }
  }
  entries.sort((a, b) => (a.path < b.path ? -1 : 1));
  return { files: entries.filter((entry) => entry.isRegular).length, entries };
}
