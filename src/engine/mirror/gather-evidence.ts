import { existsSync } from 'node:fs';
import { copyFile, mkdir, readdir, rename } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Evidence, EvidenceTree } from '../../run/evidence.ts';
import { type SharedTree, secretNames, stillWithheld, treeKey } from '../../run/shared-trees.ts';
import { Failure, messageOf, StoreFailure } from '../../values/failure.ts';
import type { OwnedRun } from '../drive/owned-run.ts';
import type { Engine } from '../engine.ts';
import { type EvidenceRequest, recordEvidence } from '../evidence/record-evidence.ts';
import { treeStorePath } from '../evidence/tree-store.ts';
import { readPlaces } from '../journal/read-places.ts';
import { DRAFT_SUFFIX } from './local-files.ts';
import { pull } from './pull.ts';
import { prepareTreeStore } from './share-tree.ts';

/** A round's evidence, with the checkouts that children have worked in: as they are here, or as last recorded elsewhere. */
export async function gatherEvidence(
  { engine, journal: { state, secrets } }: OwnedRun,
  request: EvidenceRequest,
  shared: readonly SharedTree[],
): Promise<Evidence> {
  const here = shared.filter(({ filesystem }) => filesystem === engine.site?.filesystem);
  const checkouts = [...request.checkouts, ...here.map(({ checkout }) => checkout)];
  // What the run recorded for those above it began when their agents did. Its own review begins with its own.
  const ofChildren = here.filter(({ run }) => run !== state.origin.key);
  const starts = new Map(ofChildren.map(({ checkout, base = '' }) => [checkout, base]));
  const evidence = await recordEvidence({ ...request, checkouts, starts });

  const trees = evidence.trees.map((tree): EvidenceTree => {
    const before = here.find(({ checkout }) => checkout === tree.checkout);
    return { ...tree, withheld: stillWithheld(before, secretNames(secrets)).withheld };
  });
  const problems = [...(evidence.problems ?? [])];
  for (const each of shared.filter((tree) => !here.includes(tree))) {
    const { filesystem, tree, head, base } = each;
    const say = (problem: string): number => problems.push(`on the filesystem "${filesystem}": ${problem}`);
    for (const problem of each.problems ?? []) say(problem);
    if (!tree) continue;
    const isTaken = trees.some(({ checkout }) => checkout === each.checkout);
    const at: EvidenceTree = { checkout: isTaken ? treeKey(each) : each.checkout, tree, head, base: base || undefined };
    try {
      await importObjects(engine, each, request.dir, at.checkout);
      trees.push(at);
    } catch (error) {
      if (error instanceof StoreFailure) throw error;
      say(`could not fetch the change in ${each.checkout}: ${messageOf(error)}`);
    }
  }
  return { ...evidence, trees, ...(problems.length > 0 && { problems }) };
}

/** The packs get names that do not travel, so the round makes its own, within its run's limits and without its secrets. */
async function importObjects({ store }: Engine, from: SharedTree, dir: string, checkout: string): Promise<void> {
  const places = await readPlaces(store, from.run);
  if (!places || !store.files) throw new Failure('the child run has been deleted');
  await pull(store.files, { run: { key: from.run, places }, area: 'evidence', isAtRest: true });
  const source = await treeStorePath(places.evidenceDir, from.checkout);
  const list = async (folder: string): Promise<string[]> =>
    existsSync(join(source, folder)) ? (await readdir(join(source, folder))).map((name) => `${folder}/${name}`) : [];
  // Git takes a pack to be there once its index is.
  const packs = (await list('objects/pack'))
    .filter((path) => /shared-\w+\.(pack|idx)$/.test(path))
    .sort()
    .reverse();
  if (packs.length === 0) throw new Failure('none of it is in the store');
  const standIns = (await list('refs/replace')).filter((path) => !path.endsWith(DRAFT_SUFFIX));

  const target = await treeStorePath('', checkout);
  for (const path of [...packs, ...standIns]) {
    const copy = join(dir, target, path.replace('/shared-', '/pack-'));
    if (existsSync(copy)) continue;
    await prepareTreeStore(dir, join(target, path));
    await mkdir(dirname(copy), { recursive: true });
    await copyFile(join(source, path), copy + DRAFT_SUFFIX);
    await rename(copy + DRAFT_SUFFIX, copy);
  }
}
