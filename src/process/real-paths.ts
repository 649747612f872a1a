import { realpathSync, statSync } from 'node:fs';

/** Both paths are absolute and normal. */
export function isWithin(path: string, dir: string): boolean {
  return path === dir || path.startsWith(dir === '/' ? dir : `${dir}/`);
}

/** The path with its links followed, if it leads anywhere. */
export function realPath(path: string): string | undefined {
  try {
    // A sandbox asks after many paths that are missing, and an exception for each would be slow.
    return statSync(path, { throwIfNoEntry: false }) && realpathSync.native(path);
  } catch {
    return undefined;
  }
}
