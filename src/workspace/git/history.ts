import type { BaseBranchUpdate, Commit } from '../../run/evidence.ts';
import { askGit, asUtf8, type GitRepo, git, gitLines, joinRecords, tryGit } from './commands.ts';

// Reads a checkout's history, mainly to tell the agents' commits from those that came from a base branch.

const TRUNKS = [
  'refs/remotes/*/HEAD',
  ...['main', 'master', 'develop', 'trunk'].flatMap((name) => [`refs/heads/${name}`, `refs/remotes/*/${name}`]),
];

/** Reflog messages that move a ref without creating a commit. */
const MAKES_NO_COMMIT =
  /^($|(checkout|reset|clone|branch):|[^:]*\((start|finish|abort)\):|(merge|pull)[^:]*: fast-forward$)/i;

/** The commit of each branch, by its full name. */
export type BranchTips = Readonly<Record<string, string>>;

/** How the branches stood when an attempt of an agent began, and what it may have added to the base branches. */
export interface AttemptHistory {
  readonly head?: string;
  readonly baseBranches: BranchTips;
  readonly addedToBase: readonly string[];
}

/** The usual trunks, the branch that this one tracks, and the branch of the repository's primary checkout. */
export async function baseBranches(repo: GitRepo): Promise<BranchTips> {
  const inText: GitRepo = { ...repo, encoding: 'utf8' };
  const fullName = (name: string): Promise<string | undefined> =>
    askGit(inText, ['rev-parse', '--symbolic-full-name', name]);
  const named = await Promise.all(['@{upstream}', 'main-worktree/HEAD'].map(fullName));
  return tipsOf(repo, [...TRUNKS, ...named.flatMap((name) => (name?.startsWith('refs/') ? name : []))]);
}

export function branchTips(repo: GitRepo): Promise<BranchTips> {
  return tipsOf(repo, ['refs/heads', 'refs/remotes'], true);
}

/** The branch that is checked out is left out unless asked for, since it is never its own base. */
async function tipsOf(repo: GitRepo, patterns: readonly string[], withCurrent = false): Promise<BranchTips> {
  const listing = ['for-each-ref', '--format=%(HEAD)%(objectname) %(refname) %(symref)', ...patterns];
  const rows = (await gitLines({ ...repo, encoding: 'utf8' }, listing)).filter(
    (row) => withCurrent || !row.startsWith('*'),
  );
  return Object.fromEntries(
    rows.map((row) => row.slice(1).trim().split(' ')).map(([commit, name, target]) => [target ?? name, commit]),
  );
}

/**
 * The commits that the base branches have gained since the branches stood as in `before`, less those that were fetched
 * or made on another branch that was there already. An agent may have made the rest, in any worktree.
 */
export async function commitsAddedToBase(repo: GitRepo, bases: BranchTips, before: BranchTips): Promise<string[]> {
  const now = await tipsOf(repo, [...TRUNKS, ...Object.keys(bases)], true);
  const known = Object.values(before);
  const tips: string[] = [];
  for (const [name, tip] of Object.entries(now).filter(([name, tip]) => before[name] !== tip)) {
    (name.startsWith('refs/remotes/') && !(await wasPushed(repo, name)) ? known : tips).push(tip);
  }
  const added = tips.length > 0 ? await commitsOf(repo, tips, known) : [];
  if (added.length === 0) return [];
  const others = Object.entries(await tipsOf(repo, ['refs/heads'])).filter(
    ([name, tip]) => name in before && before[name] !== tip && !(name in now),
  );
  const theirs = new Set<string>();
  for (const [name] of others) for (const commit of await commitsMadeOn(repo, name)) theirs.add(commit);
  for (const commit of await commitsMadeOn(repo, 'HEAD')) theirs.delete(commit);
  return added.filter((commit) => !theirs.has(commit));
}

/**
 * What `head` has taken from a base branch since the work began at `base`. A branch that has gained a commit of the
 * agents does not count, or an agent that pushed to it would take its own work out of the review.
 */
export async function findUpstream(
  repo: GitRepo,
  head: string,
  base: string,
  atStart: BranchTips = {},
  attempts: readonly AttemptHistory[] = [],
): Promise<BaseBranchUpdate | undefined> {
  // Without a reflog there is no telling who made a commit.
  if (head === base || (await reflog(repo, 'HEAD')).length === 0) return undefined;
  const madeHere = new Set(await commitsMadeOn(repo, 'HEAD'));
  const byAgents = new Set(attempts.flatMap(({ addedToBase }) => addedToBase));
  // Somebody may have switched this checkout to a base branch between two attempts, and committed there.
  for (const { head: then, baseBranches: tips } of attempts) {
    for (const commit of await commitsOf(repo, Object.values(tips), [then ?? base, ...Object.values(atStart)]))
      madeHere.delete(commit);
  }
  let best: BaseBranchUpdate | undefined;
  for (const [name, tip] of Object.entries(await tipsOf(repo, [...TRUNKS, ...Object.keys(atStart)]))) {
    const commit = await askGit(repo, ['merge-base', head, tip]);
    const count = commit ? (await commitsOf(repo, [commit], [base])).length : 0;
    if (!commit || count <= (best?.count ?? 0)) continue;
    const gained = await commitsOf(repo, [commit], [base, ...Object.values(atStart)]);
    if (gained.some((each) => madeHere.has(each) || byAgents.has(each))) continue;
    if (gained.length > 0 && (await wasPushed(repo, name))) continue;
    best = { branch: name.replace(/^refs\/\w+\//, ''), commit, count };
  }
  return best;
}

function commitsOf(repo: GitRepo, tips: readonly string[], without: readonly string[]): Promise<string[]> {
  const range = [...tips, ...without.map((commit) => `^${commit}`)];
  return gitLines(repo, ['rev-list', '--ignore-missing', '--stdin'], range);
}

async function wasPushed(repo: GitRepo, ref: string): Promise<boolean> {
  return (await reflog(repo, ref))[0]?.message === 'update by push';
}

/** The commits that were created on the ref, as opposed to those that it was moved to. */
async function commitsMadeOn(repo: GitRepo, ref: string): Promise<string[]> {
  return (await reflog(repo, ref)).filter(({ message }) => !MAKES_NO_COMMIT.test(message)).map(({ commit }) => commit);
}

/** Newest first. */
async function reflog(repo: GitRepo, ref: string): Promise<{ commit: string; message: string }[]> {
  const options = ['--walk-reflogs', '--no-show-signature', '--format=%H %gs'];
  const { stdout } = await tryGit(repo, ['log', ...options, ref, '--']);
  return Array.from(stdout.matchAll(/^(\w+) (.*)$/gm), ([, commit = '', message = '']) => ({ commit, message }));
}

/** The commit that the checkout was cloned or created at. Undefined for a repository that began empty. */
export async function clonedAt(repo: GitRepo): Promise<string | undefined> {
  const first = (await reflog(repo, 'HEAD')).at(-1);
  return first?.message.startsWith('commit (initial)') ? undefined : first?.commit;
}

/** The commits since `base`, newest first, without the base branch's and without rebased copies of earlier ones. */
export async function commitsSince(
  repo: GitRepo,
  head: string,
  base?: string,
  upstream?: BaseBranchUpdate,
): Promise<Commit[]> {
  if (head === base) return [];
  const range = base ? ['--cherry-pick', '--right-only', `${base}...${head}`] : [head];
  const format = '--format=%H%x00%an%x00%s';
  const listing = await git(repo, ['rev-list', format, ...range, ...(upstream ? [`^${upstream.commit}`] : []), '--']);
  const rows = asUtf8(listing).matchAll(/^(\w+)\0([^\0]*)\0([^\n]*)/gm);
  return Array.from(rows, ([, hash = '', author = '', subject = '']) => ({ hash, author, subject }));
}

/** Each version of a file that the commits bring in. */
export async function versionsIn(repo: GitRepo, commits: readonly Commit[]): Promise<{ path: string; blob: string }[]> {
  const options = ['--stdin', '-r', '-c', '--root', '--raw', '--no-commit-id', '-z'];
  const hashes = commits.map(({ hash }) => hash);
  const listing = await git(repo, ['diff-tree', ...options], joinRecords(hashes, '\n'));
  const rows = [...listing.matchAll(/:[^\0]* (\w+) \w+\0([^\0]+)\0/g)];
  return rows.map(([, blob = '', path = '']) => ({ path, blob })).filter(({ blob }) => /[^0]/.test(blob));
}

/** Who has committed these files since `commit`, leaving out files with uncommitted edits. Empty if git cannot tell. */
export async function authorsSince(checkout: string, commit: string, paths: readonly string[]): Promise<string[]> {
  const context = { cwd: checkout };
  const edited = (await askGit(context, ['diff', '--name-only', '--no-ext-diff', '-z', 'HEAD', '--']))?.split('\0');
  const specs = paths.filter((path) => !edited?.includes(path)).map((path) => `:(literal)${path}`);
  if (specs.length === 0) return [];
  const range = `${commit}..HEAD`;
  const listing = await askGit(context, ['rev-list', '--max-count=50', '--format=%x00%an', range, '--', ...specs]);
  return [...new Set(Array.from(listing?.matchAll(/\0(.*)/g) ?? [], ([, name = '']) => name))];
}

export function headOf(repo: GitRepo): Promise<string | undefined> {
  return askGit(repo, ['rev-parse', '--quiet', '--verify', 'HEAD^{commit}']);
}

export function currentBranch(repo: GitRepo): Promise<string | undefined> {
  return askGit({ ...repo, encoding: 'utf8' }, ['branch', '--show-current']);
}
