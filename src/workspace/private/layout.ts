import { dirname, join } from 'node:path';

/** Where a workspace lies in its run's data directory. All of it can be made again from the last snapshot. */
export interface WorkspaceLayout {
  readonly cache: string;
  /** The files that steps work on. */
  readonly checkout: string;
  /** The git directory through which Reprise reads and writes them. */
  readonly gitDir: string;
  /** The user's git hooks, as the base has them. */
  readonly hooks: string;
}

export function layoutOf(dataDir: string, name = 'workspace'): WorkspaceLayout {
  const cache = join(dataDir, name);
  return { cache, checkout: join(cache, 'checkout'), gitDir: join(cache, 'git'), hooks: join(cache, 'hooks') };
}

export function layoutAround(checkout: string): WorkspaceLayout {
  return layoutOf(dirname(dirname(checkout)));
}

/** The file that names the repository in which the run has refs on this machine. */
export function repositoryNote(dataDir: string): string {
  return join(dataDir, 'pinned-in');
}

/** On a shared store, this folder has a file named by its key for each run whose directory is yet to be removed. */
export function madeWorkspaces(homeDataDir: string): string {
  return join(homeDataDir, 'workspaces');
}
