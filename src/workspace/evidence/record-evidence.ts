import { readdir, realpath } from 'node:fs/promises';
import type { Evidence, EvidenceFile, EvidenceTree } from '../../run/evidence.ts';
import { messageOf } from '../../values/failure.ts';
import { checkoutsInside, findCheckout } from '../git/find-checkout.ts';
import { keepOutOfGit } from '../snapshot/scratch.ts';
import { copyArtifacts } from './copy-artifacts.ts';
import { type KnownStart, recordTree, type TreeRequest } from './record-tree.ts';

const MAX_LEFT_OUT = 20;

export interface EvidenceRequest extends TreeRequest {
  readonly artifactsDir?: string;
  /** The scratch directories of runs are below it. */
  readonly dataDir?: string;
  readonly paths: readonly string[];
  /** The directories that agent steps worked in. */
  readonly checkouts: readonly string[];
  /** By checkout, the start of work as other runs noted it. */
  readonly starts?: ReadonlyMap<string, KnownStart>;
}

/** Records what a reviewer is about to see. It never throws: a review must open even when some evidence is lost. */
export async function recordEvidence(request: EvidenceRequest): Promise<Evidence> {
  const { dir, artifactsDir, paths, checkouts, secrets, signal } = request;
  let files: readonly EvidenceFile[] = paths.map((path) => ({ path }));
  if (paths.length === 0 && checkouts.length === 0) return { files, trees: [] };
  try {
    await keepOutOfGit(dir);
    if (artifactsDir !== undefined) files = await copyArtifacts(dir, artifactsDir, paths, secrets, signal);
  } catch (error) {
    const problem = messageOf(error);
    return {
      files: files.map((file) => ({ ...file, problem })),
      trees: [],
      problems: [`could not keep evidence: ${problem}`],
    };
  }
  const problems = files.flatMap(({ path, problem }) => (problem ? `could not copy ${path}: ${problem}` : []));
  const { trees, unrecorded } = await recordCheckouts(request, problems);
  return { files, trees, ...(unrecorded.length > 0 && { unrecorded }), ...(problems.length > 0 && { problems }) };
}

/** An agent that was given no directory, and left its scratch one empty, has only answered. */
async function isUnusedScratch(directory: string, { dataDir }: EvidenceRequest): Promise<boolean> {
  if (dataDir === undefined || (await readdir(directory)).length > 0) return false;
  return (await realpath(directory)).startsWith(`${await realpath(dataDir)}/`);
}

async function recordCheckouts(
  request: EvidenceRequest,
  problems: string[],
): Promise<{ trees: EvidenceTree[]; unrecorded: string[] }> {
  const { signal, starts } = request;
  const trees: EvidenceTree[] = [];
  const unrecorded: string[] = [];
  const roots = new Set<string>();
  const report = (directory: string, error: unknown): void =>
    void problems.push(`could not record the working tree of ${directory}: ${messageOf(error)}`);
  for (const directory of new Set(request.checkouts)) {
    try {
      const enclosing = await findCheckout(directory, signal);
      if (!enclosing && !(await isUnusedScratch(directory, request))) unrecorded.push(directory);
      for (const checkout of enclosing ? [enclosing] : await checkoutsInside(directory, signal)) {
        if (roots.has(checkout.root)) continue;
        roots.add(checkout.root);
        const recorded = await recordTree(request, checkout, starts?.get(checkout.root)).catch((error) =>
          report(checkout.root, error),
        );
        if (!recorded) continue;
        trees.push(recorded.tree);
        const leftOut = recorded.leftOut.slice(0, MAX_LEFT_OUT).join('; ');
        if (leftOut) problems.push(`part of ${checkout.root} could not be recorded: ${leftOut}`);
      }
    } catch (error) {
      report(directory, error);
    }
  }
  return { trees, unrecorded };
}
