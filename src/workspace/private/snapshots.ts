import { existsSync, readdirSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { type GitRepo, gitLines } from '../git/commands.ts';
import { differences, MODE } from '../git/objects.ts';
import { syncDirectories } from '../storage/file-copies.ts';
import { objectsOf, type Repository } from './repository.ts';

// A snapshot is a git tree. Its objects are in a pinned base, or in the packs of the run's evidence directory, each of
// which holds what one snapshot added.

/** The object directory of a run's snapshots. */
export function snapshotsDir(evidenceDir: string): string {
  return join(evidenceDir, 'snapshots');
}

interface NewSnapshot {
  /** A tree or commit that is stored or pinned already. */
  readonly from: string;
  readonly tree: string;
  /** A shared store takes only the packs that are named `pack-*`. */
  readonly isShareable: boolean;
}

/** It is on disk when this returns. */
export async function storeSnapshot(
  repo: GitRepo,
  snapshots: string,
  { from, tree, isShareable }: NewSnapshot,
): Promise<void> {
  const packs = join(snapshots, 'pack');
  await mkdir(packs, { recursive: true, mode: 0o700 });
  await packDifference(repo, from, tree, join(packs, isShareable ? 'pack' : 'local'));
  await syncDirectories(packs, snapshots);
}

/** Whether one of the run's snapshots may not leave this machine. */
export function hasLocalSnapshot(evidenceDir: string): boolean {
  const packs = join(snapshotsDir(evidenceDir), 'pack');
  return existsSync(packs) && readdirSync(packs).some((name) => name.startsWith('local-'));
}

/** Gives the user's repository the objects of a snapshot that the commit `from` lacks. */
export async function copyToRepository(repo: Repository, snapshots: string, from: string, tree: string): Promise<void> {
  const env = { ...repo.env, GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(snapshots) };
  await packDifference({ ...repo, env }, from, tree, join(objectsOf(repo), 'pack', 'pack'));
}

async function packDifference(repo: GitRepo, from: string, tree: string, prefix: string): Promise<void> {
  const added = (await differences(repo, from, tree)).flatMap(({ after }) =>
    after && after.mode !== MODE.gitlink ? after.hash : [],
  );
  await gitLines(repo, ['pack-objects', '--window=0', '--quiet', prefix], [tree, ...added]);
}
