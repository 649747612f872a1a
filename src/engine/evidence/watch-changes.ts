import { existsSync } from 'node:fs';
import { mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { FileChanges } from '../../run/evidence.ts';
import { type Checkout, findCheckout } from './find-checkout.ts';
import { git } from './git.ts';
import { borrowCheckout, scratchPlace, writeTree } from './record-tree.ts';
import { parseNameStatus } from './tree-diff.ts';

// Two trees of a checkout, before and after an attempt, in a directory that outlasts a crash. Only their difference is
// kept, so nothing is packed; and they share an index, so the second reads only the files that changed.

const MAX_LISTED_FILES = 200;

interface Note {
  readonly checkout: Checkout;
  readonly tree: string;
}

/** Does nothing outside a git checkout. */
export async function noteTreeBefore(scratch: string, cwd: string, signal: AbortSignal): Promise<void> {
  await forgetTreeBefore(scratch);
  const checkout = existsSync(cwd) ? await findCheckout(cwd, signal) : undefined;
  if (!checkout) return;
  await mkdir(scratch, { recursive: true, mode: 0o700 });
  await writeFile(join(dirname(scratch), '.gitignore'), '*\n', { mode: 0o600 });
  await borrowCheckout(scratch, checkout);
  const note: Note = { checkout, tree: (await writeTree(scratchPlace(scratch, checkout, signal))).tree };
  await writeFile(join(scratch, 'draft'), JSON.stringify(note));
  await rename(join(scratch, 'draft'), join(scratch, 'before'));
}

/** Nothing when no tree was noted. */
export async function changesSinceBefore(scratch: string, signal: AbortSignal): Promise<FileChanges | undefined> {
  if (!existsSync(join(scratch, 'before'))) return undefined;
  const { checkout, tree: before }: Note = JSON.parse(await readFile(join(scratch, 'before'), 'utf8'));
  const place = scratchPlace(scratch, checkout, signal);
  // A git that died with the engine may have left it.
  await rm(join(scratch, 'index.lock'), { force: true });
  const { tree } = await writeTree(place);
  const compare = ['diff-tree', '-r', '--find-renames', '--name-status', '-z', before, tree];
  const files = tree === before ? [] : parseNameStatus(await git(place, compare));
  return { count: files.length, files: files.slice(0, MAX_LISTED_FILES) };
}

export function forgetTreeBefore(scratch: string): Promise<void> {
  return rm(scratch, { recursive: true, force: true });
}
