import { dirname, join } from 'node:path';
import type { Variables } from '../../values/scope.ts';
import { asUtf8, type GitRepo, gitLines } from '../git/commands.ts';
import {
  describeObjects,
  differences,
  isBlob,
  MODE,
  objectSizes,
  readBlobs,
  readTree,
  writeTree,
} from '../git/objects.ts';
import type { Scratch } from '../snapshot/scratch.ts';
import { syncDirectories } from './file-copies.ts';
import { KnownSecrets } from './known-secrets.ts';
import {
  blobsWithSecrets,
  largePlaceholder,
  listPlaceholders,
  masked,
  NewPlaceholders,
  secretPlaceholder,
  withheldBlobs,
} from './placeholders.ts';

export const MAX_SAVED_BYTES = 64 * 2 ** 20;

export type TreePair = readonly [from: string, to: string];

/** What git reads to compare each pair: both sides of every directory and file that differs. */
export interface DiffObjects {
  readonly directories: ReadonlySet<string>;
  /** The path at which each blob differs; empty for one that is only saved for later comparisons. */
  readonly blobs: ReadonlyMap<string, string>;
}

export interface SaveRequest {
  readonly pairs: readonly TreePair[];
  readonly secrets: Variables;
  /** The checkout's present tree, if it is on this machine. */
  readonly tree?: string;
  /** Also search unchanged files for secrets, because a review can open those too. */
  readonly searchesUnchanged?: boolean;
  /** Files that may hold a secret which is not among `secrets`. */
  readonly suspects?: readonly string[];
}

/** The files of `tree` that hold a secret, and why each blob that has a placeholder has it. */
export interface SavedTrees {
  readonly secretPaths: readonly string[];
  readonly withheld: ReadonlyMap<string, 'large' | 'secret'>;
  readonly known: KnownSecrets;
}

/**
 * Lists the objects that comparing the pairs reads. `inOwn` sees only the objects that the user's repository lacks,
 * such as hooks and config. All of those in each pair's first tree are added, because a later tree may differ there.
 */
export async function objectsInDiffs(
  inShadow: GitRepo,
  pairs: readonly TreePair[],
  inOwn?: GitRepo,
): Promise<DiffObjects> {
  const directories = new Set(pairs.flat());
  const blobs = new Map<string, string>();
  const firsts = pairs.map(([from]) => from);
  for (const { hash, type } of inOwn ? await describeObjects(inOwn, await reachable(inOwn, firsts)) : []) {
    if (type === 'blob') blobs.set(hash, '');
    else directories.add(hash);
  }
  for (const [from, to] of pairs) {
    for (const { path, before, after } of await differences(inShadow, from, to)) {
      for (const side of [before, after]) {
        if (side?.mode === MODE.tree) directories.add(side.hash);
        if (isBlob(side)) blobs.set(side.hash, path);
      }
    }
  }
  return { directories, blobs };
}

/** The objects below these trees that the repository has. */
async function reachable(repo: GitRepo, trees: readonly string[]): Promise<string[]> {
  const roots = (await objectSizes(repo, trees)).keys();
  return gitLines(repo, ['rev-list', '--objects', '--missing=allow-any', '--no-object-names', '--stdin'], roots);
}

/**
 * Copies the objects that comparing the pairs reads into the shadow repository, so that they outlive an amend, a reset
 * and the user's `git gc`. After saving (a, b) and (b, c), a and c can be compared too. Unchanged files are not copied.
 */
export async function saveTrees(scratch: Scratch, shadow: string, request: SaveRequest): Promise<SavedTrees> {
  const { pairs, secrets, tree } = request;
  const inShadow = scratch.inShadow(shadow);
  const known = await KnownSecrets.open(shadow, secrets);
  const suspects = new Set(request.suspects);
  const searchesAll = request.searchesUnchanged && !known.hasSearchedAll;

  const inOwn = await scratch.inOwnObjects(shadow, scratch.objects);
  if (!known.isEmpty)
    await maskNames(scratch, shadow, (await objectsInDiffs(inShadow, pairs, inOwn)).directories, known);
  const { directories, blobs } = await objectsInDiffs(inShadow, pairs, inOwn);
  const replaced = await listPlaceholders(inShadow);
  const changed = [...blobs.keys()].filter((blob) => !replaced.has(blob));
  const sizes = await objectSizes(inShadow, changed);
  const placeholders = new NewPlaceholders(scratch, inShadow);
  for (const blob of changed) {
    const path = asUtf8(blobs.get(blob) ?? '');
    if (suspects.has(path) || known.isSuspect(path)) await placeholders.add(blob, secretPlaceholder(blob));
    else if ((sizes.get(blob) ?? Number.POSITIVE_INFINITY) > MAX_SAVED_BYTES)
      await placeholders.add(blob, largePlaceholder(blob));
  }
  const rest = searchesAll
    ? [...(await readTree(inShadow, tree, '-r')).values()].filter(isBlob).map(({ hash }) => hash)
    : [];
  const unsearched = [...sizes, ...(await objectSizes(inShadow, rest))].filter(
    ([blob]) => !replaced.has(blob) && !placeholders.has(blob),
  );
  for await (const [blob, content] of blobsWithSecrets(inShadow, new Map(unsearched), known.search)) {
    await placeholders.add(blob, content ? masked(content, secrets) : secretPlaceholder(blob));
  }
  const asTheyAre = [...directories, ...changed].filter((hash) => !replaced.has(hash) && !placeholders.has(hash));
  await placeholders.commit((objects) => packObjects(scratch, shadow, [...asTheyAre, ...objects]));

  const withheld = await withheldBlobs(inShadow);
  const files = tree && [...withheld.values()].includes('secret') ? [...(await readTree(inShadow, tree, '-r'))] : [];
  const secretPaths = files.filter(([, { hash }]) => withheld.get(hash) === 'secret').map(([path]) => asUtf8(path));
  await known.save(secretPaths, searchesAll);
  return { secretPaths, withheld, known };
}

/** Gives a placeholder to each of the directories in which a name holds a secret. */
async function maskNames(
  scratch: Scratch,
  shadow: string,
  directories: Iterable<string>,
  known: KnownSecrets,
): Promise<void> {
  const inShadow = scratch.inShadow(shadow);
  const placeholders = new NewPlaceholders(scratch, inShadow);
  for await (const [tree, content] of readBlobs(inShadow, await objectSizes(inShadow, directories))) {
    // A tree object is a row of modes, names and binary hashes. Listing each with git would cost a process.
    const rows = content.toString('latin1').matchAll(new RegExp(`\\d+ ([^\\0]+)\\0.{${tree.length / 2}}`, 'gs'));
    if ([...rows].every(([, name = '']) => known.maskPath(name) === name)) continue;
    const entries = [...(await readTree(inShadow, tree))].map(
      ([name, entry]) => [known.maskPath(name), entry] as const,
    );
    placeholders.addTree(tree, await writeTree(inShadow, new Map(entries)));
  }
  await known.save([]);
  await placeholders.commit((objects) => packObjects(scratch, shadow, objects));
}

/** Packs those of the objects that the shadow repository does not hold yet. */
async function packObjects(scratch: Scratch, shadow: string, objects: readonly string[]): Promise<void> {
  const inShadow = scratch.inShadow(shadow);
  const packs = join(shadow, 'objects', 'pack');
  const held = await objectSizes(await scratch.inOwnObjects(shadow, join(shadow, 'objects')), objects);
  const lacking = new Set(objects.filter((object) => !held.has(object)));
  if (lacking.size === 0) return;
  const quickly = ['--window=0', '--compression=1', '--quiet'];
  // Git writes a pack in its object directory and then moves it, which it cannot do from another disk.
  const alternates = JSON.stringify(scratch.objects);
  const repo = {
    ...inShadow,
    env: { GIT_DIR: shadow, GIT_ALTERNATE_OBJECT_DIRECTORIES: alternates },
    settings: ['core.bigFileThreshold=8m'],
  };
  await gitLines(repo, ['pack-objects', ...quickly, join(packs, 'pack')], lacking);
  await syncDirectories(packs, dirname(shadow), dirname(dirname(shadow)));
}
