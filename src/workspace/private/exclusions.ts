import { join } from 'node:path';
import { asUtf8, type GitRepo } from '../git/commands.ts';
import { type Difference, type Entry, isBlob, objectSizes } from '../git/objects.ts';
import { blobsWithSecrets } from '../storage/placeholders.ts';
import type { SecretSearch } from '../storage/secret-search.ts';
import { readNote, writeNote } from '../storage/shadow-repo.ts';
import type { WorkspaceLayout } from './layout.ts';
import type { Edits } from './working-tree.ts';

/** A file of the directory that is no part of the change, for as long as it stays as it was written. */
export interface Exclusion {
  /** Bytes, read as `latin1`. */
  readonly path: string;
  /** A `by-product` is what a check or a hook wrote, such as a coverage report. */
  readonly reason: 'setup' | 'secret' | 'by-product';
  /** As it is in the directory, and as snapshots have it. Either is absent if there is no such file. */
  readonly written?: Entry;
  readonly kept?: Entry;
}

export async function readExclusions({ cache }: WorkspaceLayout): Promise<Exclusion[]> {
  return JSON.parse((await readNote(join(cache, 'exclusions.json'))) ?? '[]');
}

export function writeExclusions({ cache }: WorkspaceLayout, exclusions: readonly Exclusion[]): Promise<void> {
  return writeNote(join(cache, 'exclusions.json'), JSON.stringify(exclusions), 'replace');
}

export function excluding(changes: readonly Difference[], reason: Exclusion['reason']): Exclusion[] {
  return changes.map(({ path, before, after }) => ({ path, reason, written: after, kept: before }));
}

/** The exclusions that hold for a directory, given how it differs from its snapshot. */
export function stillExcluded(exclusions: readonly Exclusion[], changes: readonly Difference[]): Exclusion[] {
  const now = new Map(changes.map(({ path, after }) => [path, after]));
  return exclusions.filter(
    ({ path, written }) =>
      now.has(path) && now.get(path)?.hash === written?.hash && now.get(path)?.mode === written?.mode,
  );
}

/**
 * Sorts what a check or a hook has written. It has `made` each new file that it did not stage, and each earlier
 * by-product that it wrote again, as when the agent ran the tests in between. The rest are `edits`, as by a formatter.
 */
export function sortWrites(
  changes: readonly Difference[],
  exclusions: readonly Exclusion[],
  staged: ReadonlySet<string>,
): { made: Exclusion[]; edits: Difference[] } {
  const excluded = pathsOf(stillExcluded(exclusions, changes));
  const madeBefore = pathsOf(exclusions.filter(({ reason }) => reason === 'by-product'));
  const isMade = ({ path, before, after }: Difference): boolean =>
    after !== undefined && (before ? madeBefore.has(path) : !staged.has(path));
  const written = changes.filter(({ path }) => !excluded.has(path));
  return {
    made: written.filter(isMade).map(({ path, after }) => ({ path, reason: 'by-product', written: after })),
    edits: written.filter((change) => !isMade(change)),
  };
}

export function pathsOf(files: readonly { readonly path: string }[]): Set<string> {
  return new Set(files.map(({ path }) => path));
}

export function editsTo(side: 'written' | 'kept', exclusions: readonly Exclusion[]): Edits {
  return new Map(exclusions.map((each) => [each.path, each[side]]));
}

/** The changes that bring a secret into a file, or into its name. */
export async function withNewSecrets(
  repo: GitRepo,
  changes: readonly Difference[],
  search: SecretSearch,
): Promise<Difference[]> {
  if (search.margin === 0) return [];
  const blobs = changes.flatMap(({ before, after }) => [before, after].filter(isBlob).map(({ hash }) => hash));
  const found = new Set<string | undefined>();
  for await (const [blob] of blobsWithSecrets(repo, await objectSizes(repo, blobs), search)) found.add(blob);
  return changes.filter(
    ({ path, before, after }) =>
      (found.has(after?.hash) && !found.has(before?.hash)) || (!before && search.finds(Buffer.from(asUtf8(path)))),
  );
}
