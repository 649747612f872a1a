import { existsSync } from 'node:fs';
import { readdir, realpath } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { Failure } from '../../values/failure.ts';
import { gitFailure, tryGit } from './commands.ts';

/** A directory with more checkouts than this is a collection of projects, and not one piece of work. */
const MAX_IN_WORKSPACE = 20;

/** A git working tree. Paths are absolute. */
export interface Checkout {
  readonly root: string;
  readonly index: string;
  readonly objects: string;
  readonly objectFormat: string;
  /** The git directory that all worktrees of the repository share. */
  readonly commonDir: string;
}

/** The checkout that holds a directory. Undefined if there is none, or if it ignores the directory. */
export async function findCheckout(directory: string, signal: AbortSignal): Promise<Checkout | undefined> {
  const cwd = await realpath(directory);
  const gitPaths = ['--git-path', 'index', '--git-path', 'objects'];
  const questions = ['--show-toplevel', ...gitPaths, '--show-object-format', '--git-common-dir'];
  const result = await tryGit({ cwd, signal }, ['rev-parse', ...questions]);
  if (/not a git repository \(or any|must be run in a work tree/.test(result.stderr)) return undefined;
  if (result.exitCode !== 0) throw gitFailure(result);
  const [root = '', index = '', objects = '', objectFormat = '', commonDir = '', ...rest] = result.stdout.split('\n');
  if (rest.length !== 1) throw new Failure('its path holds a line break');
  if (cwd !== root) {
    // A repository of dotfiles encloses every scratch directory, and recording it would copy the user's whole home.
    if (await isHome(root)) return undefined;
    if ((await tryGit({ cwd: root, signal }, ['check-ignore', '--quiet', '--', cwd])).exitCode === 0) return undefined;
  }
  return {
    root,
    index: resolve(cwd, index),
    objects: resolve(cwd, objects),
    objectFormat,
    commonDir: resolve(cwd, commonDir),
  };
}

/** The checkout that a directory is part of, or else those directly inside it, as in a workspace of several. */
export async function checkoutsAt(directory: string, signal: AbortSignal): Promise<Checkout[]> {
  const enclosing = await findCheckout(directory, signal);
  return enclosing ? [enclosing] : checkoutsInside(directory, signal);
}

export async function checkoutsInside(directory: string, signal: AbortSignal): Promise<Checkout[]> {
  if (await isHome(await realpath(directory))) return [];
  const inside = (await readdir(directory))
    .map((name) => join(directory, name))
    .filter((path) => existsSync(join(path, '.git')))
    .sort();
  if (inside.length > MAX_IN_WORKSPACE) return [];
  return (await Promise.all(inside.map((each) => findCheckout(each, signal)))).filter((each) => each !== undefined);
}

async function isHome(directory: string): Promise<boolean> {
  return directory === (await realpath(homedir()).catch(() => undefined));
}
