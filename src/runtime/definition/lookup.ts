import { Refusal } from '../../values/failure.ts';
import { fitsQualifier, fullName, parseName, tagOf } from '../../workflow/full-name.ts';
import type { Host } from '../host/host.ts';
import { realPath } from './disk.ts';
import { type Repository, repositoryAround, workflowsOf } from './repository.ts';

/** A directory in which workflows are looked for by name. */
export interface WorkflowDirectory {
  readonly path: string;
  /** Absent for the home's. */
  readonly repository?: Repository;
  /** Whether its schedules and webhooks are served: it is the home's, or the user has added its repository. */
  readonly isAdded: boolean;
}

/**
 * Where a name is looked for, in order: the caller's own repository, the home, and then the other repositories. Those
 * come last so that adding one never changes what the name of a home's workflow means.
 */
export function workflowDirectories(host: Host): WorkflowDirectory[] {
  const added = addedRepositories(host);
  const own = ownRepository(host);
  const around = repositoryAround(host.cwd, host);
  const directoryOf = (repository: Repository): WorkflowDirectory => ({
    path: workflowsOf(repository),
    repository,
    isAdded: added.some(({ tag }) => tag === repository.tag),
  });
  const homes = homeDirectories(host);
  const taken = homes.map(({ path }) => realPath(path));
  const all = [own, ...added, around].filter((each) => each !== undefined);
  const found = all
    .filter((each) => each === all.find(({ tag }) => tag === each.tag))
    .map(directoryOf)
    .filter(({ path }) => !taken.includes(realPath(path)));
  const first = found.filter(({ repository }) => repository === own);
  return [...first, ...homes, ...found.slice(first.length)];
}

/**
 * The files that a typed name means, given those that `filesIn` finds for it in one directory. It throws if neither the
 * caller's own repository nor the home has any, and several other repositories do.
 */
export function searchByName(
  host: Host,
  typed: string,
  filesIn: (dir: WorkflowDirectory, name: string) => string[],
): string[] {
  const own = ownRepository(host)?.tag;
  const { name, qualifier } = parseName(typed);
  const found = workflowDirectories(host).flatMap((dir) => {
    const { tag, root } = dir.repository ?? {};
    // A file of the home may have an `@` in its name.
    const sought = fitsQualifier(tag, qualifier) ? name : tag ? undefined : typed;
    const files = sought === undefined ? [] : filesIn(dir, sought);
    return files.length > 0 ? { name: fullName(name, tag), tag, root, files } : [];
  });
  const [first, second] = found;
  if (second && first?.tag && (first.tag !== own || qualifier)) throw ambiguousName(typed, found);
  return first?.files ?? [];
}

function homeDirectories({ settings }: Host): WorkflowDirectory[] {
  return settings.paths.workflowDirs.map((path) => ({ path, isAdded: true }));
}

/**
 * The repository whose workflows come first: that of the current directory. For a command that a step runs it is that
 * of the step's workflow, so that no checkout can take the place of what a home's workflow calls. A server has none.
 */
export function ownRepository(host: Host): Repository | undefined {
  if (host.isService) return undefined;
  const dir = host.variables.has('DAG_RUN_ID') ? host.variables.get('DAG_REPOSITORY') : host.cwd;
  return dir ? repositoryAround(dir, host) : undefined;
}

/** Throws if a plain name, typed in one repository, has led to the workflow of another. For commands that delete. */
export function refuseOtherRepository(host: Host, typed: string, name: string): void {
  const [own, tag] = [ownRepository(host)?.tag, tagOf(name)];
  if (own && tag && tag !== own && !parseName(typed).qualifier)
    throw new Refusal(
      'conflict',
      `"${typed}" is a workflow of another repository; if you mean that one, write ${fullName(typed, tag)}`,
    );
}

/** Why the schedules and webhooks of a repository's workflows are not served, if they are not. */
export function whyNotServed(host: Host, repository: Repository | undefined): string | undefined {
  if (!repository) return undefined;
  const added = addedRepositories(host).find(({ tag }) => tag === repository.tag);
  if (added?.checkout === repository.checkout) return undefined;
  if (added) return `its repository is served from another checkout, ${added.checkout}`;
  return `its repository has not been added; list ${repository.root} under repositories in config.yaml, or give --repository`;
}

function addedRepositories(host: Host): Repository[] {
  return host.settings.paths.repositories.flatMap((path) => addedAt(path, host) ?? []);
}

/** A path that has been deleted must not add the repository that was around it. */
function addedAt(path: string, host: Host): Repository | undefined {
  const repository = repositoryAround(path, host);
  return repository?.checkout === realPath(path) ? repository : undefined;
}

/** What is wrong with the repositories that the user has added. */
export function repositoryProblems(host: Host): string[] {
  return host.settings.paths.repositories
    .filter((path) => !addedAt(path, host))
    .map((path) => `${path} cannot be added: it is not the top directory of a git checkout`);
}

export function ambiguousName(typed: string, choices: readonly { name: string; root?: string }[]): Refusal {
  const lines = choices.map(({ name, root }) => `\n  ${name}${root ? `  (${root})` : ''}`);
  return new Refusal('conflict', `"${typed}" is in several repositories; use one of these:${lines.join('')}`);
}
