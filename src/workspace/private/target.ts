import type { Command } from '../../process/launch.ts';
import type { WorkspaceOrigin } from '../../run/workspace.ts';
import { Failure } from '../../values/failure.ts';
import { askGit, git, gitLines, gitList, tryGit } from '../git/commands.ts';
import { differences } from '../git/objects.ts';
import { commitOf, isAncestor, isUrl, type Repository, usersSetting, worktreeOf } from './repository.ts';
import { fetchBranch, type RunRefs } from './run-refs.ts';

export type Via = 'merge' | 'push';

/** The branch that a change lands on. */
export interface Target {
  /** Such as `main` or `origin/main`. */
  readonly name: string;
  /** The same for every run that lands on this branch. */
  readonly identity: string;
  /** Present if it is reached by a push. */
  readonly remote?: { readonly name: string; readonly url: string; readonly ref: string };
  /** A commit that the change has merged, to be the second parent. */
  readonly merged?: string;
  /** The commit to build on, for a change that counts from `base`. */
  tip(base: string): Promise<string>;
  /** The command that moves the branch to a commit. It fails unless that is a fast-forward. */
  fastForward(commit: string): Promise<Command>;
}

export interface RemoteTarget extends Target {
  readonly remote: NonNullable<Target['remote']>;
  tip(): Promise<string>;
}

/** Throws if the workspace could never land in this way. */
export async function findTarget(refs: RunRefs, origin: WorkspaceOrigin, via: Via): Promise<Target> {
  if (via === 'push') return findRemoteTarget(refs, origin);
  return localTarget(refs.repo, origin, await branchToLandOn(refs.repo, origin));
}

async function branchToLandOn(repo: Repository, { baseBranch, baseName }: WorkspaceOrigin): Promise<string> {
  if (!baseBranch) {
    const what = baseName === 'HEAD' ? `${repo.cwd} has a detached HEAD` : `the base ${baseName} is no branch`;
    throw new Failure(`${what}, so there is no branch to land on; check one out, or name it in workspace.base`);
  }
  if ((await tryGit(repo, ['var', 'GIT_AUTHOR_IDENT'])).exitCode !== 0)
    throw new Failure('git does not know who you are, and the commit is to be yours; set user.name and user.email');
  return baseBranch;
}

async function localTarget(repo: Repository, origin: WorkspaceOrigin, branch: string): Promise<Target> {
  const ref = `refs/heads/${branch}`;
  const local = async (): Promise<string> => {
    const commit = isUrl(origin.repo) ? undefined : await commitOf(repo, ref);
    if (!commit) throw new Failure(`${origin.repo} has no local branch ${branch} to merge into; land with via: push`);
    return commit;
  };
  await local();
  return {
    name: branch,
    identity: `${repo.commonDir}#${branch}`,
    async tip(base): Promise<string> {
      const commit = await local();
      // A local branch that only lags behind the fetched base catches up with it.
      return origin.remote && (await isAncestor(repo, commit, base)) ? base : commit;
    },
    async fastForward(commit): Promise<Command> {
      const worktree = await worktreeOf(repo, branch);
      if (!worktree)
        return gitCommand(repo.cwd, [
          'fetch',
          '--quiet',
          '--no-write-fetch-head',
          '--no-auto-gc',
          '.',
          `${commit}:${ref}`,
        ]);
      await refuseToOverwrite({ ...repo, cwd: worktree }, commit);
      const safely = ['--ff-only', '--no-overwrite-ignore', '--no-autostash', '--no-squash', '--no-verify-signatures'];
      return gitCommand(worktree, ['merge', '--quiet', ...safely, commit]);
    },
  };
}

/** Git refuses most of these itself, but it would bring back a file that the user has deleted. */
async function refuseToOverwrite(checkout: Repository, commit: string): Promise<void> {
  const status = await gitList(checkout, ['status', '--porcelain', '-z', '--no-renames', '--untracked-files=all']);
  const unlike = new Set(await gitList(checkout, ['diff-index', '--cached', '--name-only', '-z', commit]));
  // A merge that was killed before it moved the branch has left the commit's own files staged.
  const edits = status.filter((row) => row[1] !== ' ' || unlike.has(row.slice(3)));
  const edited = new Set(edits.map((row) => row.slice(3)));
  const paths = (await differences(checkout, 'HEAD', commit, '--no-renames')).map(({ path }) => path);
  const both = paths.filter((path) => edited.has(path));
  if (both.length === 0) return;
  throw new Failure(
    `it would overwrite uncommitted edits in ${checkout.cwd}: ${both.join(', ')}. Commit or stash them, then retry`,
  );
}

export async function findRemoteTarget(refs: RunRefs, origin: WorkspaceOrigin): Promise<RemoteTarget> {
  const { repo } = refs;
  const baseBranch = await branchToLandOn(repo, origin);
  const upstream = origin.remote ? { name: origin.remote, branch: baseBranch } : await upstreamOf(repo, baseBranch);
  const { name, branch } = upstream;
  const url = (await git(repo, ['ls-remote', '--get-url', '--', name])).trim().replace(/\/\/[^/]*@/, '//');
  const ref = `refs/heads/${branch}`;
  return {
    name: isUrl(name) ? branch : `${name}/${branch}`,
    identity: `${url}#${branch}`,
    remote: { name, url, ref },
    tip: () => fetchBranch(refs, name, branch),
    fastForward: async (commit) => pushCommand(repo, name, ref, commit, `${commit}^`),
  };
}

/** It moves the branch only from `from`, and so brings back nothing that was taken off it. Empty means a new branch. */
export function pushCommand(repo: Repository, remote: string, ref: string, commit: string, from: string): Command {
  const options = ['--quiet', '--no-follow-tags', '--recurse-submodules=no', `--force-with-lease=${ref}:${from}`];
  return gitCommand(repo.cwd, ['push', ...options, '--', remote, `${commit}:${ref}`]);
}

async function upstreamOf(repo: Repository, branch: string): Promise<{ name: string; branch: string }> {
  const remotes = await gitLines(repo, ['remote']);
  const tracked = await usersSetting(repo, `branch.${branch}.remote`);
  const name = [tracked, 'origin', remotes.length === 1 ? remotes[0] : undefined].find(
    (each) => each && remotes.includes(each),
  );
  if (!name) throw new Failure(`${repo.cwd} has no remote to push ${branch} to; add one, or land with via: merge`);
  const merged = name === tracked ? await askGit(repo, ['config', `branch.${branch}.merge`]) : undefined;
  // A feature branch often tracks the branch that it was cut from, which a plain `git push` refuses to move.
  if (merged && merged !== `refs/heads/${branch}`) {
    const other = `${name}/${merged.replace('refs/heads/', '')}`;
    throw new Failure(
      `${branch} tracks ${other}; say where to push with workspace.base: ${other} or ${name}/${branch}`,
    );
  }
  return { name, branch };
}

/** The user's hooks have run in the workspace by now. */
function gitCommand(cwd: string, args: readonly string[]): Command {
  return {
    program: 'git',
    args: ['-C', cwd, '-c', 'core.hooksPath=/dev/null', '-c', 'maintenance.auto=false', ...args],
  };
}

/** A commit in the user's name, signed if theirs are. Its tree must be in the repository. */
export async function commitAsUser(
  repo: Repository,
  parent: string,
  tree: string,
  message: string,
  merged?: string,
): Promise<string> {
  const parents = ['-p', parent, ...(merged ? ['-p', merged] : [])];
  const signing = (await usersSetting(repo, 'commit.gpgsign', '--bool')) === 'true' ? ['--gpg-sign'] : [];
  return (await git(repo, ['commit-tree', ...signing, ...parents, tree], message)).trim();
}
