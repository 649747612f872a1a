import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { EvidenceTree } from '../../run/evidence.ts';
import { findCheckout } from '../evidence/find-checkout.ts';
import { type GitPlace, git } from '../evidence/git.ts';
import { borrowObjects, initTreeStore, treeStorePath } from '../evidence/tree-store.ts';
import { splitLines } from '../review/change.ts';
import { RecordedTrees } from '../review/recorded-tree.ts';
import { HOLDS_SECRET, overLimit, withheldText } from './limits.ts';
import type { PushSetting } from './push.ts';

/** Leaves room for what a pack adds to its objects. */
const PACK_SHARE = 0.99;

/**
 * Packs what a review of this tree reads, for machines that lack the checkout: every directory, and both sides of each
 * file that the work changed. A file that may not travel is replaced, for git, by a line that says why. Returns those
 * lines by path. `earlier` are the task's trees of the same checkout, from the rounds before.
 */
export async function shareTree(
  { run, limits, secrets }: PushSetting,
  at: EvidenceTree,
  earlier: readonly EvidenceTree[],
  signal: AbortSignal,
): Promise<Map<string, string>> {
  const { evidenceDir } = run.places;
  const store = await treeStorePath(evidenceDir, at.checkout);
  const place: GitPlace = { cwd: store, env: { GIT_DIR: store }, signal };
  // The store may have been made from another machine's packs.
  const checkout = await findCheckout(at.checkout, signal).catch(() => undefined);
  if (checkout) await borrowObjects(join(store, 'objects'), [checkout.objects]);

  const bases = [...new Set([(earlier[0] ?? at).base, at.base])];
  const commits = bases.filter((base) => base !== undefined);
  const empty = (await git(place, ['hash-object', '-t', 'tree', '--stdin'])).trim();
  const paths = new Map<string, string>();
  const suspects = new Set<string>();
  for (const base of bases) {
    const changes = await git(place, ['diff-tree', '-r', '-z', `${base ?? empty}^{tree}`, at.tree]);
    for (const [, before = '', after = '', path = ''] of changes.matchAll(/:\d+ \d+ (\w+) (\w+) \w+\0([^\0]+)\0/g)) {
      paths.set(before, path).set(after, path);
      if (at.withheld?.includes(path)) suspects.add(after);
    }
  }
  const trees = await RecordedTrees.open(evidenceDir, at);
  const sizes = await trees.sizes([...paths.keys()]);
  const problems = new Map<string, string>();
  const objects = new Set(commits);
  for (const [blob, size] of sizes) {
    signal.throwIfAborted();
    const isLarge = size > limits.fileBytes * PACK_SHARE;
    if (!isLarge && !suspects.has(blob) && !(secrets.margin > 0 && (await secrets.findsIn(trees.bytes({ blob }))))) {
      objects.add(blob);
      continue;
    }
    const problem = isLarge ? overLimit(limits, 'file') : HOLDS_SECRET;
    const line = `[reprise: ${withheldText(`version ${blob.slice(0, 8)} of this file`, problem)}]\n`;
    await git(place, [
      'update-ref',
      `refs/replace/${blob}`,
      (await git(place, ['hash-object', '-w', '--stdin'], line)).trim(),
    ]);
    const path = paths.get(blob) ?? blob;
    problems.set(path, withheldText(path, problem));
  }
  const standIns = splitLines(
    await git(place, ['for-each-ref', '--format=%(objectname) %(refname:lstrip=2)', 'refs/replace']),
  );
  for (const [standIn = '', replaced = ''] of standIns.map((line) => line.split(' '))) {
    objects.add(standIn).delete(replaced);
    // It may have been replaced in an earlier round, and then it read as harmless above.
    const path = paths.get(replaced);
    if (path && !problems.has(path)) problems.set(path, withheldText(path, 'it holds a secret or is too large'));
  }

  const roots = [at.tree, ...commits.map((commit) => `${commit}^{tree}`)];
  const listing = ['rev-list', '--objects', '--no-object-names', '--filter=blob:none', '--missing=allow-any'];
  const directories = await git(place, [...listing, ...roots, '--not', ...earlier.map(({ tree }) => tree)]);
  const options = [
    '--window=0',
    '--quiet',
    '--non-empty',
    `--max-pack-size=${Math.floor(limits.fileBytes * PACK_SHARE)}`,
  ];
  await git(
    place,
    ['pack-objects', ...options, join(store, 'objects/pack/shared')],
    [...objects, directories].join('\n'),
  );
  return problems;
}

/** Makes the repository that a pack from the store belongs in, before the first one lands. */
export async function prepareTreeStore(evidenceDir: string, path: string): Promise<void> {
  const [, store, hash = ''] = /^(trees\/\w+)\/.*[-/](\w+)(\.\w+)?$/.exec(path) ?? [];
  if (!existsSync(join(evidenceDir, '.gitignore'))) {
    await mkdir(evidenceDir, { recursive: true, mode: 0o700 });
    await writeFile(join(evidenceDir, '.gitignore'), '*\n', { mode: 0o600 });
  }
  if (store && !existsSync(join(evidenceDir, store)))
    await initTreeStore(join(evidenceDir, store), hash.length === 64 ? 'sha256' : 'sha1');
}
