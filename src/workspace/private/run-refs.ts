import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import type { BranchState, Revision } from '../../run/workspace.ts';
import { Failure } from '../../values/failure.ts';
import { askGit, git, gitLines, joinRecords, tryGit } from '../git/commands.ts';
import { treeOf } from '../git/objects.ts';
import { readNote, writeNote } from '../storage/shadow-repo.ts';
import { repositoryNote } from './layout.ts';
import { commitOf, type Repository, worktreeOf } from './repository.ts';
import { copyToRepository } from './snapshots.ts';

// All that a run keeps in the user's repository is its branch, and refs below `refs/reprise/<run key>/`. Those pin each
// base against `git gc`, and note where the run last left its branch.

export interface RunRefs {
  readonly repo: Repository;
  readonly key: string;
  /** The run's own data directory. */
  readonly dataDir: string;
}

export const SNAPSHOT_AUTHOR = {
  GIT_AUTHOR_NAME: 'Reprise',
  GIT_AUTHOR_EMAIL: 'reprise@localhost',
  GIT_COMMITTER_NAME: 'Reprise',
  GIT_COMMITTER_EMAIL: 'reprise@localhost',
};

function ownRef({ key }: Pick<RunRefs, 'key'>, name: string): string {
  return `refs/reprise/${key}/${name}`;
}

/** Keeps the commit in the repository for as long as the run exists. */
export async function pin(refs: RunRefs, commit: string): Promise<void> {
  await writeNote(repositoryNote(refs.dataDir), refs.repo.commonDir, 'replace');
  // Writing takes a lock file, which a crash of the machine would leave behind.
  if (!(await commitOf(refs.repo, ownRef(refs, commit))))
    await git(refs.repo, ['update-ref', ownRef(refs, commit), commit]);
}

/** For a run that is being deleted. Its branch stays. */
export async function removeRefs(key: string, dataDir: string): Promise<void> {
  const cwd = await readNote(repositoryNote(dataDir));
  if (cwd === undefined || !existsSync(cwd)) return;
  const repo = { cwd, env: { GIT_DIR: cwd } };
  const deletions = await gitLines(repo, ['for-each-ref', '--format=delete %(refname)', ownRef({ key }, '')]);
  await gitLines(repo, ['update-ref', '--stdin'], deletions);
}

/** Returns the tip of a remote branch, pinned. The user's own remote-tracking branches are left as they are. */
export async function fetchBranch(refs: RunRefs, remote: string, branch: string): Promise<string> {
  // A fetch outlives a killed engine, and would race this one for a ref of the same name.
  const fetched = ownRef(refs, `fetched-${randomUUID()}`);
  const quietly = [
    '--quiet',
    '--no-tags',
    '--no-write-fetch-head',
    '--no-auto-gc',
    '--no-recurse-submodules',
    '--refmap=',
  ];
  await writeNote(repositoryNote(refs.dataDir), refs.repo.commonDir, 'replace');
  const { exitCode, stderr } = await tryGit(refs.repo, [
    'fetch',
    ...quietly,
    '--',
    remote,
    `+refs/heads/${branch}:${fetched}`,
  ]);
  const commit = exitCode === 0 ? await commitOf(refs.repo, fetched) : undefined;
  if (!commit) throw new Failure(`could not fetch ${branch} from ${remote}: ${stderr.trim()}`);
  await pin(refs, commit);
  await git(refs.repo, ['update-ref', '-d', fetched]);
  return commit;
}

/** Creates the run's branch, so that no other run can. One that this run made before a crash is its own. */
export async function claimBranch(refs: RunRefs, branch: string, commit: string): Promise<void> {
  const { repo } = refs;
  if ((await askGit(repo, ['check-ref-format', '--branch', branch])) !== branch)
    throw new Failure(`"${branch}" is not a valid name for a branch`);
  const { at, left } = await positions(refs, branch);
  try {
    if (at === undefined || at === left) return await moveBranch(refs, branch, at, commit);
  } catch (error) {
    if (!(await commitOf(repo, `refs/heads/${branch}`))) throw error;
  }
  throw new Failure(`the branch ${branch} exists already, and is another run's or your own; choose another name`);
}

interface BranchUpdate extends Revision {
  readonly branch: string;
  /** As `name:id`. */
  readonly run: string;
  /** The objects of the run's snapshots. */
  readonly snapshots: string;
  /** The run has ended, and has no work that the base lacks. */
  readonly isSpent: boolean;
}

/** Points the run's branch at its latest work, or removes it. A branch that the user has taken is left alone. */
export async function updateBranch(refs: RunRefs, update: BranchUpdate): Promise<BranchState> {
  const { repo } = refs;
  const { branch, base, tree, run, snapshots, isSpent } = update;
  const { at, left } = await positions(refs, branch);
  if (at !== undefined && (at !== left || (await worktreeOf(repo, branch)))) {
    await git(repo, ['update-ref', '-d', ownRef(refs, 'branch')]);
    return 'taken';
  }
  const isUnchanged = tree === (await treeOf(repo, base));
  if (isSpent && at) await moveBranch(refs, branch, at, undefined);
  if (isSpent) return 'removed';
  if (at && (await treeOf(repo, at)) === tree && (await commitOf(repo, `${at}^`)) === base) return 'held';
  let commit = base;
  if (!isUnchanged) {
    await copyToRepository(repo, snapshots, base, tree);
    const asReprise = { ...repo, env: { ...repo.env, ...SNAPSHOT_AUTHOR } };
    commit = (await git(asReprise, ['commit-tree', tree, '-p', base], `Work of run ${run}\n`)).trim();
  }
  await moveBranch(refs, branch, at, commit);
  return 'held';
}

async function positions(refs: RunRefs, branch: string): Promise<{ at?: string; left?: string }> {
  const names = [`refs/heads/${branch}`, ownRef(refs, 'branch')];
  const [at, left] = await Promise.all(names.map((name) => commitOf(refs.repo, name)));
  return { at, left };
}

/** Moves the branch and the note of it in one transaction, which fails unless the branch is at `from`. */
async function moveBranch(refs: RunRefs, branch: string, from?: string, to?: string): Promise<void> {
  const none = '0'.repeat((from ?? to ?? '').length);
  const updates = [
    `update refs/heads/${branch} ${to ?? none} ${from ?? none}`,
    `update ${ownRef(refs, 'branch')} ${to ?? none}`,
  ];
  await git(refs.repo, ['update-ref', '-m', 'reprise', '--stdin'], joinRecords(updates, '\n'));
}
