import { existsSync, mkdirSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { hasCode } from '../values/failure.ts';

/**
 * Makes a directory with its parents, and returns whether it is new. Node's `recursive` tries for ever where a parent
 * exists and the system still answers that it does not, as under `/proc`.
 */
export function makeDirs(dir: string, mode?: number): boolean {
  if (statSync(dir, { throwIfNoEntry: false })?.isDirectory()) return false;
  const parent = dirname(dir);
  if (parent !== dir && !existsSync(parent)) makeDirs(parent, mode);
  try {
    mkdirSync(dir, { mode });
    return true;
  } catch (error) {
    // Another process may have made it meanwhile.
    if (hasCode(error, 'EEXIST') && statSync(dir).isDirectory()) return false;
    throw error;
  }
}
