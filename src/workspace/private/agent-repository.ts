import { existsSync } from 'node:fs';
import { copyFile, lstat, mkdir, readdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type GitRepo, git } from '../git/commands.ts';
import { copyIndex } from '../snapshot/stage-files.ts';
import { setAlternates } from '../storage/shadow-repo.ts';
import { type Repository, usersSetting } from './repository.ts';

// The `.git` inside a workspace is the agent's to use: a private clone that borrows the user's objects. Reprise writes
// it, but never runs git there once an agent could have changed it.

export interface AgentRepository {
  readonly repo: Repository;
  readonly checkout: string;
  /** The object directories that it borrows. */
  readonly borrowed: readonly string[];
  readonly branch: string;
  readonly base: string;
}

/** Replaces the `.git` with a new one, whose HEAD is the base and whose index is a copy of this file. */
export async function writeAgentRepository(clone: AgentRepository, index: string): Promise<void> {
  const { repo, checkout, borrowed, branch, base } = clone;
  const gitDir = join(checkout, '.git');
  await rm(gitDir, { recursive: true, force: true });
  const inClone = await initRepository(repo, gitDir, borrowed, branch);
  // Build tools read their version from the tags.
  const tags = await git(repo, ['for-each-ref', '--format=%(objectname) %(refname)', 'refs/tags']);
  await writeFile(join(gitDir, 'packed-refs'), `${base} refs/heads/${branch}\n${tags}`);
  await copyIndex(index, join(gitDir, 'index'));
  await configure(inClone, repo);
}

/** Takes away whatever an agent has set up to run when a person uses git there. Its commits and index stay. */
export async function resetAgentSettings(clone: AgentRepository): Promise<boolean> {
  const gitDir = join(clone.checkout, '.git');
  if (!(await lstat(gitDir).catch(() => undefined))?.isDirectory()) return false;
  const kept = ['HEAD', 'index', 'logs', 'objects', 'packed-refs', 'refs'];
  for (const entry of await readdir(gitDir, { withFileTypes: true })) {
    if (entry.isSymbolicLink() || !kept.includes(entry.name))
      await rm(join(gitDir, entry.name), { recursive: true, force: true });
  }
  await rm(join(gitDir, 'objects', 'info'), { recursive: true, force: true });
  await configure(await initRepository(clone.repo, gitDir, clone.borrowed, clone.branch), clone.repo);
  return true;
}

async function configure(inClone: GitRepo, repo: Repository): Promise<void> {
  await git(inClone, ['config', 'core.bare', 'false']);
  for (const name of ['user.name', 'user.email']) {
    const value = await usersSetting(repo, name);
    if (value) await git(inClone, ['config', name, value]);
  }
}

/** A git directory with no hooks, that borrows these objects and ignores what the user's repository does. */
export async function initRepository(
  { commonDir, objectFormat, signal }: Repository,
  gitDir: string,
  borrowed: readonly string[],
  branch = 'main',
): Promise<GitRepo> {
  await mkdir(join(gitDir, 'info'), { recursive: true });
  const repo = { cwd: gitDir, env: { GIT_DIR: gitDir, GIT_DEFAULT_REF_FORMAT: 'files' }, signal };
  await git(repo, ['init', '--bare', '--template=', `--object-format=${objectFormat}`, `--initial-branch=${branch}`]);
  await setAlternates(join(gitDir, 'objects'), borrowed);
  for (const name of ['shallow', 'info/exclude']) {
    if (existsSync(join(commonDir, name))) await copyFile(join(commonDir, name), join(gitDir, name));
  }
  return repo;
}
