import type { Workspace, WorkspaceOrigin } from '../../run/workspace.ts';
import { Failure } from '../../values/failure.ts';
import { askGit, type GitRepo, git, gitLines, tryGit } from '../git/commands.ts';
import { MODE, readTree } from '../git/objects.ts';
import { commitOf, isUrl, type Repository } from './repository.ts';
import { fetchBranch, pin, type RunRefs } from './run-refs.ts';

/** `merge-tree --write-tree` came with this version. */
export const OLDEST_GIT = '2.38';

export interface Base extends Pick<WorkspaceOrigin, 'baseName' | 'baseBranch' | 'remote'> {
  readonly commit: string;
}

/** Finds the commit that a workspace starts from. A remote branch is fetched first. */
export async function findBase(refs: RunRefs, location: string, written?: string): Promise<Base> {
  const { repo } = refs;
  await checkVersion(repo);
  if (isUrl(location)) {
    const baseBranch = written?.replace(/^origin\//, '') ?? (await defaultBranch(repo, location));
    const commit = await fetchBranch(refs, location, baseBranch);
    return { baseName: baseBranch, baseBranch, remote: location, commit };
  }
  const current = await askGit(repo, ['symbolic-ref', '--quiet', 'HEAD']);
  const baseName = written ?? current?.replace(/^refs\/heads\//, '') ?? 'HEAD';
  const isBranch = (await tryGit(repo, ['show-ref', '--verify', '--quiet', `refs/heads/${baseName}`])).exitCode === 0;
  const remote = isBranch
    ? undefined
    : (await gitLines(repo, ['remote'])).find((name) => baseName.startsWith(`${name}/`));
  if (remote) {
    const named = baseName.slice(remote.length + 1);
    const baseBranch = named === 'HEAD' ? await defaultBranch(repo, remote) : named;
    return { baseName, baseBranch, remote, commit: await fetchBranch(refs, remote, baseBranch) };
  }
  const commit = await commitOf(repo, isBranch ? `refs/heads/${baseName}` : baseName);
  if (commit) return { baseName, baseBranch: isBranch ? baseName : undefined, commit };
  throw new Failure(
    written === undefined
      ? `the branch ${baseName} of ${repo.cwd} has no commits yet (an unborn HEAD); make a first commit`
      : `${repo.cwd} has no branch, tag or commit "${written}"`,
  );
}

/** On another machine than the one that pinned it, a base may have to be fetched. */
export async function obtainBase(
  refs: RunRefs,
  { remote, baseBranch, branch, pullRequest }: WorkspaceOrigin & Pick<Workspace, 'pullRequest'>,
  commit: string,
): Promise<void> {
  const { repo } = refs;
  const from = remote ?? (await gitLines(repo, ['remote']))[0];
  if (from && baseBranch && !(await commitOf(repo, commit))) await fetchBranch(refs, from, baseBranch);
  if (pullRequest && !(await commitOf(repo, commit))) await fetchBranch(refs, pullRequest.remote, branch);
  if (!(await commitOf(repo, commit)))
    throw new Failure(`${repo.cwd} lacks the commit ${commit}, the base of the workspace`);
  await pin(refs, commit);
}

async function defaultBranch(repo: Repository, remote: string): Promise<string> {
  const listing = await git(repo, ['ls-remote', '--symref', '--', remote, 'HEAD']);
  const branch = /^ref: refs\/heads\/(\S+)/.exec(listing)?.[1];
  if (!branch) throw new Failure(`${remote} has no default branch; name one in workspace.base`);
  return branch;
}

/** Returns git's version, or throws if it is too old. */
export async function checkVersion(repo: GitRepo): Promise<string> {
  const version = /\d+\.\d+/.exec(await git(repo, ['version']))?.[0] ?? '';
  if (version.localeCompare(OLDEST_GIT, 'en', { numeric: true }) < 0)
    throw new Failure(`a workspace needs git ${OLDEST_GIT} or newer, and this is ${version}`);
  return version;
}

/**
 * Refuses a base whose files are not all in its own commit. A snapshot would miss edits inside a submodule, and a filter
 * such as Git LFS is a program that an agent's files could steer.
 */
export async function checkSupported(repo: Repository, commit: string): Promise<void> {
  const [submodule] = await submodulesOf(repo, commit);
  if (submodule) throw new Failure(`a workspace cannot hold submodules, and the base has one: ${submodule}`);
  const search = ['grep', '-h', '-E', '-e', '^[^#]*[[:space:]]filter=', commit, '--', ':(top,glob)**/.gitattributes'];
  const [, files, filter] = /^(\S+).*\sfilter=(\S+)/.exec((await askGit(repo, search)) ?? '') ?? [];
  if (!filter) return;
  const kind = filter === 'lfs' ? 'Git LFS files' : `files that need the git filter "${filter}"`;
  throw new Failure(`a workspace cannot hold ${kind}, and the base's .gitattributes has some: ${files}`);
}

async function submodulesOf(repo: Repository, commit: string): Promise<string[]> {
  const entries = [...(await readTree(repo, commit, '-r', '-d'))];
  return entries.filter(([, { mode }]) => mode === MODE.gitlink).map(([path]) => path);
}
