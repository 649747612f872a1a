import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { hasCode } from '../../values/failure.ts';
import type { Checkout } from './find-checkout.ts';
import { git } from './git.ts';

/** The bare repository that holds a checkout's recorded trees. It works on after a linked worktree is removed. */
export async function treeStorePath(dir: string, checkout: string): Promise<string> {
  const { createHash } = await import('node:crypto');
  return join(dir, 'trees', createHash('sha256').update(checkout).digest('hex').slice(0, 16));
}

export async function ensureTreeStore(dir: string, checkout: Checkout, signal: AbortSignal): Promise<string> {
  const store = await treeStorePath(dir, checkout.root);
  if (!existsSync(store)) await initTreeStore(store, checkout.objectFormat, [checkout.objects], signal);
  return store;
}

/** It is made aside and then moved, so that neither a crash nor a rival sees half of one. */
export async function initTreeStore(
  store: string,
  objectFormat: string,
  lenders: readonly string[] = [],
  signal?: AbortSignal,
): Promise<void> {
  await mkdir(dirname(store), { recursive: true, mode: 0o700 });
  const fresh = await mkdtemp(`${store}-`);
  try {
    // Refs that are files can be copied one by one.
    const place = { cwd: fresh, env: { GIT_DEFAULT_REF_FORMAT: 'files' }, signal };
    await git(place, ['init', '--bare', '--template=', `--object-format=${objectFormat}`]);
    await borrowObjects(join(fresh, 'objects'), lenders);
    await rename(fresh, store);
  } catch (error) {
    if (!hasCode(error, 'ENOTEMPTY', 'EEXIST')) throw error;
  } finally {
    await rm(fresh, { recursive: true, force: true });
  }
}

/** Lets one object directory read others. The file takes paths with colons, which git's variable would split. */
export async function borrowObjects(objects: string, lenders: readonly string[]): Promise<void> {
  await mkdir(join(objects, 'info'), { recursive: true });
  await writeFile(join(objects, 'info', 'alternates'), `${lenders.join('\n')}\n`, { flush: true });
}
