import { existsSync } from 'node:fs';
import { mkdir, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { ChangedFile } from '../../run/evidence.ts';
import { Failure } from '../../values/failure.ts';
import { findCheckout } from '../git/find-checkout.ts';
import { changedFileOf, type Difference, differences } from '../git/objects.ts';
import { keepOutOfGit, Scratch } from '../snapshot/scratch.ts';
import { takeSnapshot } from '../snapshot/snapshot.ts';
import { readNote, writeNote } from '../storage/shadow-repo.ts';

// Lists the files that one attempt changed, by comparing snapshots from before and after it. The first is kept on disk
// to survive a crash. It has only the hashes of files, whose contents may be large or hold secrets.

/** Git needs the contents of a file to tell that it was both renamed and edited. */
const FOR_RENAMES = { fileBytes: 2 ** 20, totalBytes: 16 * 2 ** 20 };

interface Note {
  readonly checkout: { readonly root: string };
  readonly tree: string;
}

/** Does nothing outside a git checkout. */
export async function noteTreeBefore(dir: string, cwd: string, signal: AbortSignal): Promise<void> {
  await forgetTreeBefore(dir);
  const checkout = existsSync(cwd) ? await findCheckout(cwd, signal) : undefined;
  if (!checkout) return;
  await keepOutOfGit(dirname(dir));
  await mkdir(dir, { mode: 0o700 });
  const note: Note = { checkout, tree: (await takeSnapshot(new Scratch(dir, signal), checkout)).tree };
  await writeNote(join(dir, 'before'), JSON.stringify(note), 'replace');
}

/** Undefined if it is not known: no snapshot was taken, or a change could be hidden in a nested worktree. */
export async function changesSinceBefore(dir: string, signal: AbortSignal): Promise<ChangedFile[] | undefined> {
  const note: Note | undefined = JSON.parse((await readNote(join(dir, 'before'))) ?? 'null');
  if (!note) return undefined;
  const { root } = note.checkout;
  const checkout = await findCheckout(root, signal);
  if (checkout?.root !== root) throw new Failure(`${root} is no longer a git checkout`);
  return Scratch.use(signal, async (scratch) => {
    await scratch.addAlternate(join(dir, 'objects'));
    const { tree, repo, leftOut, worktrees } = await takeSnapshot(scratch, checkout, { writes: FOR_RENAMES });
    // "No files changed" would be a guess.
    if (tree === note.tree && leftOut.length > 0) throw new Failure(leftOut.join('; '));
    if (tree === note.tree) return worktrees.length > 0 ? undefined : [];
    const compare = (renames: string): Promise<Difference[]> =>
      differences({ ...repo, encoding: 'utf8' }, note.tree, tree, renames);
    // A file that was only hashed can still be found under a new name if it is the same.
    const found = await compare('--find-renames').catch(() => compare('--find-renames=100%'));
    return found.map(changedFileOf);
  });
}

export function forgetTreeBefore(dir: string): Promise<void> {
  return rm(dir, { recursive: true, force: true });
}
