import { join } from 'node:path';
import type { EvidenceTree } from '../../run/evidence.ts';
import { type GitRepo, git, gitLines } from '../git/commands.ts';
import { objectSizes, treeOf, writeBlob } from '../git/objects.ts';
import { Scratch } from '../snapshot/scratch.ts';
import { blobsWithSecrets, listPlaceholders } from './placeholders.ts';
import { objectsInDiffs, type TreePair } from './save-trees.ts';
import type { SecretSearch } from './secret-search.ts';
import { shadowRepoPath } from './shadow-repo.ts';

/** What must stay on this machine, and how to say so. */
export interface SharingRules {
  readonly maxFileBytes: number;
  readonly secrets: SecretSearch;
  explain(what: string, reason: 'large' | 'secret' | 'either'): string;
}

/** Leaves room for what a pack adds to its objects. */
const PACK_SHARE = 0.99;

/**
 * Writes packs of everything that a review of this tree reads, for machines that lack the checkout. A file that the
 * rules keep on this machine gets a placeholder. `earlier` are the checkout's trees from earlier rounds. Returns the
 * path of each file that has a placeholder, with an explanation if these rules are the cause.
 */
export async function packTrees(
  evidenceDir: string,
  rules: SharingRules,
  at: EvidenceTree,
  earlier: readonly Partial<EvidenceTree>[],
  signal: AbortSignal,
): Promise<Map<string, string | undefined>> {
  const shadow = await shadowRepoPath(evidenceDir, at.checkout);
  const repo: GitRepo = { cwd: shadow, env: { GIT_DIR: shadow }, signal };
  const { directories, blobs } = await Scratch.use(signal, async (scratch) =>
    // A shadow repository of 0.1.0 may hold a copy of the whole repository.
    objectsInDiffs(
      repo,
      await pairsOf(repo, at, earlier),
      at.start ? await scratch.inOwnObjects(shadow, join(shadow, 'objects')) : undefined,
    ),
  );
  const withheld = await withholdBlobs(rules, repo, at, blobs);
  const placeholders = await listPlaceholders(repo);
  for (const [blob, path] of blobs) {
    if (!path || !placeholders.has(blob) || withheld.has(path)) continue;
    // 0.1.0 did not record why a file was replaced. Later trees have flags that say why.
    withheld.set(path, at.start ? undefined : rules.explain(path, 'either'));
  }
  const objects = [
    ...[...directories, ...blobs.keys()].filter((hash) => !placeholders.has(hash)),
    ...placeholders.values(),
  ];
  const maxBytes = Math.floor(rules.maxFileBytes * PACK_SHARE);
  const options = ['--window=0', '--quiet', '--non-empty', `--max-pack-size=${maxBytes}`];
  await gitLines(repo, ['pack-objects', ...options, join(shadow, 'objects/pack/shared')], objects);
  return withheld;
}

async function pairsOf(
  repo: GitRepo,
  at: EvidenceTree,
  earlier: readonly Partial<EvidenceTree>[],
): Promise<TreePair[]> {
  const { tree, start, committed, carried = {} } = at;
  if (!start) {
    const pairs: TreePair[] = [];
    for (const base of new Set([(earlier[0] ?? at).base, at.base])) {
      const root = await treeOf(repo, base);
      pairs.push([base ?? root, root], [root, tree]);
    }
    return pairs;
  }
  const otherStarts = await objectSizes(
    repo,
    [committed, ...earlier.map((each) => each.start)].filter((each) => each !== undefined),
  );
  return [
    ...[start, ...Object.values(carried)].map((from): TreePair => [from, tree]),
    ...[...otherStarts.keys()].map((from): TreePair => [from, start]),
  ];
}

/** Searches again, since the tree may have been recorded by a run that lacks this one's secrets, or by 0.1.0. */
async function withholdBlobs(
  { maxFileBytes, secrets, explain }: SharingRules,
  repo: GitRepo,
  at: EvidenceTree,
  blobs: ReadonlyMap<string, string>,
): Promise<Map<string, string | undefined>> {
  const sizes = [...(await objectSizes(repo, blobs.keys()))];
  const reasons = new Map<string, 'large' | 'secret'>();
  for (const [blob, size] of sizes) {
    if (size > maxFileBytes * PACK_SHARE) reasons.set(blob, 'large');
    else if (!at.start && at.withheld?.includes(blobs.get(blob) ?? '')) reasons.set(blob, 'secret');
  }
  const rest = new Map(sizes.filter(([blob]) => !reasons.has(blob)));
  for await (const [blob] of blobsWithSecrets(repo, rest, secrets)) reasons.set(blob, 'secret');

  const problems = new Map<string, string>();
  for (const [blob, reason] of reasons) {
    const line = `[reprise: ${explain(`version ${blob.slice(0, 8)} of this file`, reason)}]\n`;
    await git(repo, ['update-ref', `refs/replace/${blob}`, (await writeBlob(repo, line)).hash]);
    const path = blobs.get(blob);
    if (path) problems.set(path, explain(path, reason));
  }
  return problems;
}
