import type { Commit, EvidenceTree, FileFlag, Sample } from '../../run/evidence.ts';
import { isInLessonsDir } from '../../run/lessons/lessons.ts';
import { asUtf8, type GitRepo, gitList } from '../git/commands.ts';
import { versionsIn } from '../git/history.ts';
import { differences, filePaths, objectSizes, readTree } from '../git/objects.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';
import { blobsWithSecrets, listMaskedNames } from '../storage/placeholders.ts';
import type { SavedTrees } from '../storage/save-trees.ts';
import type { Baseline } from './baseline.ts';

export const MAX_NAMED = 20;

export interface Recording {
  readonly snapshot: Snapshot;
  readonly inShadow: GitRepo;
  readonly baseline: Baseline;
  readonly commits: readonly Commit[];
  readonly saved: SavedTrees;
  /** Picks the paths that no agent changed. */
  readonly byOthers: (paths: readonly string[]) => string[];
}

export function sampleOf<T>(items: readonly T[], limit: number): Sample<T> {
  return { count: items.length, first: items.slice(0, limit) };
}

/** The files that a reviewer must be told about, because the diff alone would not tell them enough. */
export async function flagFiles(recording: Recording): Promise<EvidenceTree['flagged']> {
  const { snapshot, inShadow, baseline, saved } = recording;
  const changed = await differences(inShadow, baseline.start, snapshot.tree);
  const changedPaths = filePaths(changed);
  const inBytes: Record<Exclude<FileFlag, 'secret' | 'byOthers' | 'byProduct'>, readonly string[]> = {
    ...(await flagCommitted(recording, new Set(changedPaths))),
    secretInName: await listMaskedNames(inShadow),
    gitSetting: changedPaths.filter((path) => /(^|\/)\.git\/(?!HEAD$)/.test(path)),
    lessonEdit: changedPaths.filter(isInLessonsDir),
    staged: await stagedOnly(snapshot),
    large: changed.filter(({ after }) => after && saved.withheld.get(after.hash) === 'large').map(({ path }) => path),
    worktree: snapshot.worktrees,
    earlier: filePaths(await differences(inShadow, baseline.committed, baseline.start)),
  };
  const flags = Object.entries(inBytes).map(
    ([flag, paths]) => [flag, paths.map((path) => asUtf8(saved.known.maskPath(path)))] as const,
  );
  const byOthers = ['byOthers', recording.byOthers(changedPaths.map(asUtf8))] as const;
  const found = [['secret', saved.secretPaths] as const, byOthers, ...flags].filter(([, paths]) => paths.length > 0);
  return found.length > 0
    ? Object.fromEntries(found.map(([flag, paths]) => [flag, sampleOf([...new Set(paths)], MAX_NAMED)]))
    : undefined;
}

/** A push publishes every version in the commits, also those that the final tree no longer has. */
async function flagCommitted(
  { snapshot, inShadow, commits, saved }: Recording,
  changed: ReadonlySet<string>,
): Promise<Record<'onlyInCommit' | 'secretInCommit', string[]>> {
  if (commits.length === 0) return { onlyInCommit: [], secretInCommit: [] };
  const versions = await versionsIn(snapshot.repo, commits);
  const final = await readTree(snapshot.repo, snapshot.files, '-r');
  const finalBlobs = new Set([...final.values()].map(({ hash }) => hash));
  const withSecret = new Set([...saved.withheld].flatMap(([blob, reason]) => (reason === 'secret' ? blob : [])));
  const { known } = saved;
  const sizes = await objectSizes(inShadow, known.isEmpty ? [] : new Set(versions.map(({ blob }) => blob)));
  for await (const [blob] of blobsWithSecrets(inShadow, sizes, known.search)) withSecret.add(blob);
  return {
    onlyInCommit: versions
      .filter(({ path, blob }) => !(final.has(path) && changed.has(known.maskPath(path))) && !finalBlobs.has(blob))
      .map(({ path }) => path),
    secretInCommit: versions
      .filter(({ path, blob }) => withSecret.has(blob) || known.maskPath(path) !== path)
      .map(({ path }) => path),
  };
}

/** Files that the checkout's own index has in a version that is neither the last commit's nor the one on disk. */
async function stagedOnly({ repo, checkout, head, unstaged }: Snapshot): Promise<string[]> {
  if (!head || unstaged.size === 0) return [];
  const withOwnIndex = { ...repo, env: { ...repo.env, GIT_INDEX_FILE: checkout.index } };
  const listing = ['diff-index', '--cached', '--ita-invisible-in-index', '--diff-filter=u', '--name-only', '-z', head];
  return (await gitList(withOwnIndex, listing)).filter((path) => unstaged.has(path));
}
