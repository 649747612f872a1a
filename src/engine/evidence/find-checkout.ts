import { realpath } from 'node:fs/promises';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { Failure } from '../../values/failure.ts';
import { gitFailure, tryGit } from './git.ts';

/** A git working tree. Paths are absolute. */
export interface Checkout {
  readonly root: string;
  readonly index: string;
  readonly objects: string;
  readonly objectFormat: string;
}

/** The checkout that a directory is part of. One that its repository ignores is part of none. */
export async function findCheckout(directory: string, signal: AbortSignal): Promise<Checkout | undefined> {
  const cwd = await realpath(directory);
  const questions = ['--show-toplevel', '--git-path', 'index', '--git-path', 'objects', '--show-object-format'];
  const result = await tryGit({ cwd, signal }, ['rev-parse', ...questions]);
  if (/not a git repository \(or any|must be run in a work tree/.test(result.stderr)) return undefined;
  if (result.exitCode !== 0) throw gitFailure(result);
  const [root = '', index = '', objects = '', objectFormat = '', ...rest] = result.stdout.split('\n');
  if (rest.length !== 1) throw new Failure('its path holds a line break');
  if (cwd !== root) {
    // A repository of dotfiles encloses every scratch directory, and recording it would copy the user's whole home.
    if (root === (await realpath(homedir()).catch(() => undefined))) return undefined;
    if ((await tryGit({ cwd: root, signal }, ['check-ignore', '--quiet', '--', cwd])).exitCode === 0) return undefined;
  }
  return { root, index: resolve(cwd, index), objects: resolve(cwd, objects), objectFormat };
}
