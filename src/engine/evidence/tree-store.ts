import { existsSync } from 'node:fs';
import { mkdir, rename, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { hasCode } from '../../values/failure.ts';
import type { Checkout } from './find-checkout.ts';
import { git } from './git.ts';

/** The bare repository that holds a checkout's recorded trees. It works on after a linked worktree is removed. */
export async function treeStorePath(dir: string, checkout: string): Promise<string> {
  const { createHash } = await import('node:crypto');
  return join(dir, 'trees', createHash('sha256').update(checkout).digest('hex').slice(0, 16));
}

/** A new store is made in `scratch` and then moved, so that neither a crash nor a rival task sees half of one. */
export async function ensureTreeStore(
  dir: string,
  checkout: Checkout,
  scratch: string,
  signal: AbortSignal,
): Promise<string> {
  const store = await treeStorePath(dir, checkout.root);
  if (existsSync(store)) return store;
  const fresh = join(scratch, 'store');
  await git({ cwd: scratch, signal }, [
    'init',
    '--bare',
    '--template=',
    `--object-format=${checkout.objectFormat}`,
    fresh,
  ]);
  await borrowObjects(join(fresh, 'objects'), [checkout.objects]);
  await mkdir(dirname(store), { recursive: true, mode: 0o700 });
  await rename(fresh, store).catch((error: unknown) => {
    if (!hasCode(error, 'ENOTEMPTY', 'EEXIST')) throw error;
  });
  return store;
}

/** Lets one object directory read others. The file takes paths with colons, which git's variable would split. */
export async function borrowObjects(objects: string, lenders: readonly string[]): Promise<void> {
  await mkdir(join(objects, 'info'), { recursive: true });
  await writeFile(join(objects, 'info', 'alternates'), `${lenders.join('\n')}\n`, { flush: true });
}
