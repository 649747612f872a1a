import { LESSONS_DIR } from '../../run/lessons/lessons.ts';
import { Failure, messageOf } from '../../values/failure.ts';
import { askGit, gitLines } from '../../workspace/git/commands.ts';
import { currentBranch } from '../../workspace/git/users-checkout.ts';
import { checkSupported } from '../../workspace/private/base.ts';
import { readLessons } from '../../workspace/private/lesson-files.ts';
import { openRepository, type Repository } from '../../workspace/private/repository.ts';
import { planDo, repositoryAt } from '../do/plan.ts';
import type { Diagnosis, Examined } from './doctor.ts';

/** The checkout that `do` would use, as the user's own git sees it. */
export async function openCheckout({ host, directory, signal }: Examined): Promise<Repository> {
  const { root } = await repositoryAt(directory);
  return openRepository(root, { dataDir: host.settings.paths.data, variables: host.variables, signal });
}

export async function checkRepository(examined: Examined): Promise<Diagnosis> {
  const repo = await openCheckout(examined).catch((error) => {
    throw new Failure(`${messageOf(error)}; run this in the repository that an agent is to work on`);
  });
  await checkSupported(repo, 'HEAD').catch((error) => {
    throw new Failure(`${messageOf(error)}; use a workflow with a working_dir and no workspace`);
  });
  const branch = await currentBranch(repo.cwd);
  if (!branch) throw new Failure(`${repo.cwd} has a detached HEAD; check out the branch to land on`);
  return { status: 'ok', message: `${repo.cwd}, on ${branch}` };
}

export async function checkIdentity(repo: Repository): Promise<Diagnosis> {
  const author = await askGit(repo, ['var', 'GIT_AUTHOR_IDENT']);
  if (author) return { status: 'ok', message: author.slice(0, author.lastIndexOf('>') + 1) };
  const commands = '`git config --global user.name NAME` and `git config --global user.email ADDRESS`';
  throw new Failure(`git does not know who you are, and what lands is your commit; run ${commands}`);
}

export async function checkWorkflow(repo: Repository, { host, directory }: Examined): Promise<Diagnosis | undefined> {
  // The check of the repository reports a detached HEAD.
  if (!(await currentBranch(repo.cwd))) return undefined;
  const { choices, doubts } = await planDo(host, directory, {});
  const unknown = doubts.filter(({ option }) => option === 'checks' || option === 'setup');
  if (unknown.length > 0) {
    const flags = unknown.map(({ option }) => `--${option === 'checks' ? 'check' : option} COMMAND`).join(' ');
    const reasons = unknown.map(({ reason }) => reason).join('; ');
    return { status: 'warning', message: `${reasons}; say it once with \`reprise init ${flags}\`` };
  }
  const chosen = (label: string): string | undefined => choices.find((each) => each.label === label)?.value;
  return { status: 'ok', message: chosen('Workflow') ?? `the built-in one, which checks with ${chosen('Checks')}` };
}

export async function checkLessons(repo: Repository): Promise<Diagnosis | undefined> {
  const { lessons, unreadable } = await readLessons(repo, 'HEAD');
  const faults = unreadable.map(({ file, reason }) => `${file} is given to no agent: ${reason}`);
  if (faults.length > 0) return { status: 'warning', message: faults.join('; ') };
  return lessons.length > 0 ? { status: 'ok', message: `${lessons.length} in ${LESSONS_DIR}` } : undefined;
}

export async function checkForge(repo: Repository, { host, signal }: Examined): Promise<Diagnosis> {
  const use = 'only pull requests and issues need one';
  if ((await gitLines(repo, ['remote'])).length === 0) return { status: 'ok', message: `none; ${use}` };
  const { openForge } = await import('../../forge/open-forge.ts');
  try {
    await (await openForge({ cwd: repo.cwd, variables: host.variables, signal })).checkAccess();
    return { status: 'ok', message: 'your login may push' };
  } catch (error) {
    return { status: 'warning', message: `${messageOf(error)} (${use})` };
  }
}
