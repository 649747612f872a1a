import { existsSync } from 'node:fs';
import { copyFile, mkdir, readdir, rename } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Evidence, EvidenceTree } from '../../run/evidence.ts';
import { type SharedTree, type TreeStart, treeKey, treeStartOf } from '../../run/shared-trees.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import type { OwnedRun } from '../../runtime/context/owned-run.ts';
import { readPlaces } from '../../runtime/journal/read-places.ts';
import { Failure, messageOf, StoreFailure } from '../../values/failure.ts';
import { type EvidenceRequest, recordEvidence } from '../../workspace/evidence/record-evidence.ts';
import { type KnownStart, withCarriedRounds } from '../../workspace/evidence/record-tree.ts';
import { stillWithheld } from '../../workspace/storage/known-secrets.ts';
import { prepareShadowRepo, shadowRepoPath } from '../../workspace/storage/shadow-repo.ts';
import { DRAFT_SUFFIX } from './local-files.ts';
import { pull } from './pull.ts';

/**
 * Records a round's evidence, including the checkouts that child runs worked in. One on this machine is recorded now;
 * one elsewhere is taken from its last record.
 */
export async function gatherEvidence(
  { engine, journal: { state } }: OwnedRun,
  request: EvidenceRequest,
  shared: readonly SharedTree[],
): Promise<Evidence> {
  const here = shared.filter(({ filesystem }) => filesystem === engine.cluster?.site.filesystem);
  const checkouts = [...request.checkouts, ...here.map(({ checkout }) => checkout)];
  const starts = await knownStarts(engine, state.origin.key, request, here);
  // A start that this run noted for its parents is that of their agents. Its own review counts from its own agents.
  for (const { checkout, run } of here) if (run === state.origin.key) starts.delete(checkout);
  const evidence = await recordEvidence({ ...request, checkouts, starts });

  const trees = [...evidence.trees];
  const problems = [...(evidence.problems ?? [])];
  for (const each of shared.filter((tree) => !here.includes(tree))) {
    const { run, at, secrets, withheld, problems: ofChild = [], tree, ...recorded } = each;
    const say = (problem: string): number => problems.push(`on the filesystem "${each.filesystem}": ${problem}`);
    for (const problem of ofChild) say(problem);
    if (!tree) continue;
    const checkout = trees.some((other) => other.checkout === each.checkout) ? treeKey(each) : each.checkout;
    const elsewhere: EvidenceTree = { ...recorded, checkout, tree, base: each.base || undefined };
    try {
      await importObjects(engine, each, request.dir, checkout);
      trees.push(await withCarriedRounds(request, elsewhere));
    } catch (error) {
      if (error instanceof StoreFailure) throw error;
      say(`could not fetch the change in ${each.checkout}: ${messageOf(error)}`);
    }
  }
  return { ...evidence, trees, ...(problems.length > 0 && { problems }) };
}

/** By checkout, the starts of work that other runs noted on this machine, with their trees fetched into `dir`. */
export async function knownStarts(
  engine: Engine,
  ownKey: string,
  { dir, secrets }: Pick<EvidenceRequest, 'dir' | 'secrets'>,
  known: Iterable<TreeStart>,
): Promise<Map<string, KnownStart>> {
  const starts = new Map<string, KnownStart>();
  for (const each of known) {
    // Without the trees, the change still counts from the commit.
    if (each.start && each.run !== ownKey) {
      await importObjects(engine, each, dir, each.checkout).catch((error) => {
        if (error instanceof StoreFailure) throw error;
      });
    }
    starts.set(each.checkout, {
      ...treeStartOf(each),
      base: each.base || undefined,
      suspects: stillWithheld(each, secrets).withheld,
    });
  }
  return starts;
}

/**
 * Copies another run's packs into this run's shadow repository, under names that are never pushed. The round then makes
 * its own packs, within this run's limits and without its secrets.
 */
async function importObjects({ store }: Engine, from: TreeStart, dir: string, checkout: string): Promise<void> {
  const key = from.run;
  const places = key && (await readPlaces(store, key));
  if (!places || !store.files) throw new Failure('the child run has been deleted');
  await pull(store.files, { run: { key, places }, area: 'evidence', isAtRest: true });
  const source = await shadowRepoPath(places.evidenceDir, from.checkout);
  const list = async (folder: string): Promise<string[]> =>
    existsSync(join(source, folder)) ? (await readdir(join(source, folder))).map((name) => `${folder}/${name}`) : [];
  // Git takes a pack to be there once its index is.
  const packs = (await list('objects/pack'))
    .filter((path) => /shared-\w+\.(pack|idx)$/.test(path))
    .sort()
    .reverse();
  if (packs.length === 0) throw new Failure('none of it is in the store');
  const standIns = (await list('refs/replace')).filter((path) => !path.endsWith(DRAFT_SUFFIX));

  const target = await shadowRepoPath('', checkout);
  for (const path of [...packs, ...standIns]) {
    const copy = join(dir, target, path.replace('/shared-', '/pack-'));
    if (existsSync(copy)) continue;
    await prepareShadowRepo(dir, join(target, path));
    await mkdir(dirname(copy), { recursive: true });
    await copyFile(join(source, path), copy + DRAFT_SUFFIX);
    await rename(copy + DRAFT_SUFFIX, copy);
  }
}
