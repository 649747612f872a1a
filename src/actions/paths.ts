import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Workplace } from './action.ts';

/** An absolute, cleaned path: `~` is the home directory, and a relative path starts at the step's directory. */
export function resolvePath(path: string, place: Workplace): string {
  if (path !== '~' && !path.startsWith('~/')) return resolve(place.cwd, path);
  const { variables, inherited } = place.scope;
  return resolve(join(variables.get('HOME') || inherited.get('HOME') || homedir(), path.slice(1)));
}
