import { existsSync } from 'node:fs';
import { realpath } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { changedVersions, diffOf, writeCopy } from '../diff/change-copy.ts';
import type { GitRepo } from '../git/commands.ts';
import { type Checkout, findCheckout } from '../git/find-checkout.ts';
import { Scratch } from '../snapshot/scratch.ts';
import { type Snapshot, takeSnapshot } from '../snapshot/snapshot.ts';
import type { StagingOptions } from '../snapshot/stage-files.ts';
import { ensureShadowRepo } from '../storage/shadow-repo.ts';
import { readAttemptNotes } from './attempt-notes.ts';
import { baselineOf } from './baseline.ts';
import { startOfWork } from './start-of-work.ts';

const EVERYTHING = { fileBytes: Number.POSITIVE_INFINITY, totalBytes: Number.POSITIVE_INFINITY };

/** The files that a run's agents work on, as they are now. */
export interface Change {
  /** As a round that opened now would name it. */
  readonly tree: string;
  /** The directory that was asked about, from the repository's root. */
  readonly subdirectory: string;
  /** The files that differ from where the work began, as `changedVersions` gives them. */
  readonly files: ReadonlyMap<string, string>;
  /** Makes a copy of the files that git does not ignore, with the diff at `DIFF_FILE`. */
  copyTo(dir: string): Promise<void>;
}

/** The change in the checkout around `cwd`. Undefined outside git. It stores none of the files. */
export async function checkoutChange(
  evidenceDir: string,
  cwd: string,
  signal: AbortSignal,
): Promise<Change | undefined> {
  const checkout = existsSync(cwd) ? await findCheckout(cwd, signal) : undefined;
  if (!checkout) return undefined;
  const read = <T>(staging: StagingOptions, use: (comparison: Comparison) => Promise<T>): Promise<T> =>
    Scratch.use(signal, async (scratch) => use(await compare(scratch, evidenceDir, checkout, staging)));
  return read({}, async ({ snapshot: { tree }, start, repo }) => ({
    tree,
    subdirectory: relative(checkout.root, await realpath(cwd)),
    files: await changedVersions(repo, start, tree),
    copyTo: (dir): Promise<void> =>
      read({ writes: EVERYTHING }, async ({ snapshot, ...now }) =>
        writeCopy(snapshot.repo, snapshot.files, await diffOf(now.repo, now.start, snapshot.tree), dir),
      ),
  }));
}

interface Comparison {
  readonly snapshot: Snapshot;
  readonly start: string;
  /** Where both trees can be read. */
  readonly repo: GitRepo;
}

async function compare(
  scratch: Scratch,
  dir: string,
  checkout: Checkout,
  staging: StagingOptions,
): Promise<Comparison> {
  const noted = await startOfWork(dir, checkout.root);
  const shadow = noted && (await ensureShadowRepo(dir, checkout, scratch.signal));
  if (shadow) await scratch.addAlternate(join(shadow, 'objects'));
  const snapshot = await takeSnapshot(scratch, checkout, staging);
  // No agent has begun, so nothing has changed.
  if (!shadow) return { snapshot, start: snapshot.tree, repo: snapshot.repo };
  const { start } = await baselineOf(scratch, shadow, snapshot, noted, await readAttemptNotes(dir, snapshot.repo));
  return { snapshot, start, repo: scratch.inShadow(shadow) };
}
