import type { Stats } from 'node:fs';
import { realpath } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { hasCode } from '../values/failure.ts';
import type { ExecutionContext } from './action.ts';
import { refusePlantedLink } from './planted-links.ts';

/** An absolute, cleaned path: `~` is the home directory, and a relative path starts at the step's directory. */
export function resolvePath(path: string, context: ExecutionContext): string {
  const absolute = absolutePath(path, context);
  refusePlantedLink(absolute, context.untrustedDirs);
  return absolute;
}

function absolutePath(path: string, context: ExecutionContext): string {
  if (path !== '~' && !path.startsWith('~/')) return resolve(context.cwd, path);
  const { variables, inherited } = context.scope;
  return resolve(join(variables.get('HOME') || inherited.get('HOME') || homedir(), path.slice(1)));
}

/** The result of a `stat` or `lstat`, or `undefined` if the path does not exist. */
export async function ifPresent(lookup: Promise<Stats>): Promise<Stats | undefined> {
  try {
    return await lookup;
  } catch (error) {
    if (hasCode(error, 'ENOENT')) return undefined;
    throw error;
  }
}

/** An absolute path with its symlinks resolved, as far as it exists. */
export async function physicalPath(path: string): Promise<string> {
  try {
    return await realpath(path);
  } catch (error) {
    if (!hasCode(error, 'ENOENT', 'ENOTDIR')) throw error;
    return join(await physicalPath(dirname(path)), basename(path));
  }
}

/** Whether `path` is `directory` or lies below it. Both are absolute. */
export function isWithin(directory: string, path: string): boolean {
  return relative(directory, path).split('/')[0] !== '..';
}
