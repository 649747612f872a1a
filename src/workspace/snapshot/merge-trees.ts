import { writeFile } from 'node:fs/promises';
import { type GitRepo, git, tryGit } from '../git/commands.ts';
import {
  type Entries,
  type Entry,
  isBlob,
  MODE,
  objectSizes,
  readTree,
  subtree,
  writeBlob,
  writeTree,
} from '../git/objects.ts';
import type { Scratch } from './scratch.ts';

const MAX_MERGED_BYTES = 8 * 2 ** 20;

type Sides<T> = readonly [ours: T, base: T, theirs: T];

/**
 * Applies to the tree `ours` what changed from `base` to `theirs`. Where the two conflict, `ours` stays, so a review
 * against the result shows how the conflict was resolved.
 */
export async function mergeTrees(scratch: Scratch, repo: GitRepo, sides: Sides<string | undefined>): Promise<string> {
  const [ours, base, theirs] = await Promise.all(sides.map((tree) => readTree(repo, tree)));
  const merged: Entries = new Map();
  for (const name of new Set([...(ours?.keys() ?? []), ...(theirs?.keys() ?? [])])) {
    const entry = await mergeEntries(scratch, repo, [ours?.get(name), base?.get(name), theirs?.get(name)]);
    if (entry) merged.set(name, entry);
  }
  return writeTree(repo, merged);
}

async function mergeEntries(
  scratch: Scratch,
  repo: GitRepo,
  sides: Sides<Entry | undefined>,
): Promise<Entry | undefined> {
  const [ours, base, theirs] = sides;
  if (isSame(ours, base)) return theirs;
  if (isSame(theirs, base) || isSame(ours, theirs)) return ours;
  if (sides.every((side) => !side || side.mode === MODE.tree)) {
    return subtree(await mergeTrees(scratch, repo, [ours?.hash, base?.hash, theirs?.hash]));
  }
  if (!isBlob(ours) || !isBlob(base) || !isBlob(theirs)) return ours;
  const content = await mergeText(scratch, repo, [ours.hash, base.hash, theirs.hash]);
  return content === undefined ? ours : writeBlob(repo, content, ours.mode === base.mode ? theirs.mode : ours.mode);
}

function isSame(one: Entry | undefined, other: Entry | undefined): boolean {
  return one?.hash === other?.hash && one?.mode === other?.mode;
}

/** Undefined for what git cannot merge line by line. */
async function mergeText(scratch: Scratch, repo: GitRepo, blobs: Sides<string>): Promise<string | undefined> {
  const sizes = await objectSizes(repo, blobs);
  if (blobs.some((blob) => (sizes.get(blob) ?? Number.POSITIVE_INFINITY) > MAX_MERGED_BYTES)) return undefined;
  const paths: string[] = [];
  for (const blob of blobs) {
    const path = scratch.newPath();
    await writeFile(path, await git(repo, ['cat-file', 'blob', blob]), 'latin1');
    paths.push(path);
  }
  const { exitCode, stdout } = await tryGit(repo, ['merge-file', '--stdout', '--ours', ...paths]);
  return exitCode === 0 ? stdout : undefined;
}
