import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { Failure } from '../../values/failure.ts';
import type { Variables } from '../../values/scope.ts';
import { askGit, type GitRepo, git, gitFailure, tryGit } from '../git/commands.ts';
import { withoutRepository } from '../git/run-git.ts';
import { withLock } from '../storage/lock.ts';

/** The user's repository, or for a URL the home's copy of it. Its commands run as the user's own would, less hooks. */
export interface Repository extends GitRepo {
  /** The git directory that all of its worktrees share. */
  readonly commonDir: string;
  readonly objectFormat: string;
  /** Without files of its own. Otherwise `cwd` is the root of its checkout. */
  readonly isBare: boolean;
}

export interface RepositoryAccess {
  /** Where copies of remote repositories are kept. */
  readonly dataDir: string;
  /** The user's environment, with their logins and signing keys. */
  readonly variables: Variables;
  readonly signal: AbortSignal;
}

/** As git tells them apart: a colon before any slash makes a URL. */
export function isUrl(location: string): boolean {
  return /^[^/]+:/.test(location);
}

/** The repository that holds a directory, or the one that a URL names. */
export async function openRepository(location: string, access: RepositoryAccess): Promise<Repository> {
  const { variables, signal } = access;
  const env = { ...withoutRepository(variables), LC_ALL: 'C', GIT_TERMINAL_PROMPT: '0', GIT_OPTIONAL_LOCKS: '0' };
  const cwd = isUrl(location) ? await copyOf(location, access) : location;
  if (!existsSync(cwd)) throw new Failure(`${cwd} does not exist`);
  const asked = ['rev-parse', '--git-common-dir', '--show-object-format', '--is-inside-work-tree'];
  const result = await tryGit({ cwd, env, signal }, asked);
  if (/not a git repository/.test(result.stderr))
    throw new Failure(`${cwd} is not in a git repository; name one in workspace.repo`);
  if (result.exitCode !== 0) throw gitFailure(result);
  const [gitDir = '', objectFormat = '', hasFiles, ...rest] = result.stdout.split('\n');
  if (rest.length !== 1) throw new Failure(`the path of the repository at ${cwd} holds a line break`);
  const commonDir = resolve(cwd, gitDir);
  const isBare = hasFiles !== 'true';
  const root = isBare ? commonDir : (await git({ cwd, env, signal }, ['rev-parse', '--show-toplevel'])).slice(0, -1);
  return { cwd: root, env, signal, commonDir, objectFormat, isBare };
}

async function copyOf(url: string, { dataDir, signal }: RepositoryAccess): Promise<string> {
  // Over HTTP, a token often stands in the place of the user's name.
  if (/^(https?:\/\/|\w+:\/\/[^/]*:)[^/]*@/i.test(url))
    throw new Failure('workspace.repo holds a login, which others could read; leave that to a git credential helper');
  const folder = join(dataDir, 'repositories');
  const path = join(folder, `${createHash('sha256').update(url).digest('hex').slice(0, 16)}.git`);
  await mkdir(folder, { recursive: true, mode: 0o700 });
  await withLock(`${path}.lock`, signal, () => git({ cwd: folder, signal }, ['init', '--bare', '--template=', path]));
  return path;
}

export function objectsOf({ commonDir }: Repository): string {
  return join(commonDir, 'objects');
}

export function commitOf(repo: GitRepo, name: string): Promise<string | undefined> {
  return askGit(repo, ['rev-parse', '--quiet', '--verify', '--end-of-options', `${name}^{commit}`]);
}

export async function isAncestor(repo: GitRepo, commit: string, of: string): Promise<boolean> {
  return (await tryGit(repo, ['merge-base', '--is-ancestor', commit, of])).exitCode === 0;
}

/** The worktree in which the branch is checked out, if there is one. */
export async function worktreeOf(repo: GitRepo, branch: string): Promise<string | undefined> {
  const entries = (await git(repo, ['worktree', 'list', '--porcelain', '-z'])).split('\0\0');
  const lines = entries.map((entry) => entry.split('\0')).find((each) => each.includes(`branch refs/heads/${branch}`));
  return lines?.[0]?.slice('worktree '.length);
}

/** The user's setting, and not the one that Reprise passes to its own commands. */
export async function usersSetting(repo: GitRepo, name: string, type = '--no-type'): Promise<string | undefined> {
  const { stdout } = await tryGit(repo, ['config', '--show-scope', '-z', type, '--get-all', name]);
  const values = [...stdout.matchAll(/(\w+)\0([^\0]*)\0/g)];
  return values.findLast(([, scope, value]) => scope !== 'command' || value !== '/dev/null')?.[2];
}
