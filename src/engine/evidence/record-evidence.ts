import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Evidence, EvidenceFile, EvidenceTree } from '../../run/evidence.ts';
import { messageOf } from '../../values/failure.ts';
import { copyArtifacts } from './copy-artifacts.ts';
import { findCheckout } from './find-checkout.ts';
import { recordTree } from './record-tree.ts';

export { evidenceFilePath } from './blobs.ts';

export interface EvidenceRequest {
  /** This run's evidence directory. */
  readonly dir: string;
  readonly artifactsDir?: string;
  readonly paths: readonly string[];
  /** The directories that agent steps worked in. */
  readonly checkouts: readonly string[];
  /** By checkout, where work began that this run has no note of. */
  readonly starts?: ReadonlyMap<string, string>;
  readonly signal: AbortSignal;
}

/** Records what a reviewer is about to see. It never throws: a review must open even when some evidence is lost. */
export async function recordEvidence(request: EvidenceRequest): Promise<Evidence> {
  const { dir, artifactsDir, paths, checkouts, starts, signal } = request;
  let files: readonly EvidenceFile[] = paths.map((path) => ({ path }));
  const trees: EvidenceTree[] = [];
  const problems: string[] = [];
  if (paths.length === 0 && checkouts.length === 0) return { files, trees };
  try {
    await mkdir(dir, { recursive: true, mode: 0o700 });
    // The home may lie inside a checkout, whose tree must not come to hold its own evidence.
    await writeFile(join(dir, '.gitignore'), '*\n', { mode: 0o600 });
    if (artifactsDir !== undefined) files = await copyArtifacts(dir, artifactsDir, paths, signal);
  } catch (error) {
    const problem = messageOf(error);
    return {
      files: files.map((file) => ({ ...file, problem })),
      trees,
      problems: [`could not keep evidence: ${problem}`],
    };
  }
  for (const { path, problem } of files) if (problem) problems.push(`could not copy ${path}: ${problem}`);

  const roots = new Set<string>();
  for (const directory of new Set(checkouts)) {
    try {
      const checkout = await findCheckout(directory, signal);
      if (!checkout || roots.has(checkout.root)) continue;
      roots.add(checkout.root);
      const { tree, leftOut } = await recordTree(dir, checkout, signal, starts?.get(checkout.root));
      trees.push(tree);
      if (leftOut) problems.push(`some files of ${checkout.root} could not be recorded: ${leftOut}`);
    } catch (error) {
      problems.push(`could not record the working tree of ${directory}: ${messageOf(error)}`);
    }
  }
  return { files, trees, ...(problems.length > 0 && { problems }) };
}
