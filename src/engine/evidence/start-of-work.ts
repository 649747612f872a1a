import { existsSync } from 'node:fs';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { findCheckout } from './find-checkout.ts';
import { tryGit } from './git.ts';
import { treeStorePath } from './tree-store.ts';

async function notePath(dir: string, checkout: string): Promise<string> {
  return `${await treeStorePath(dir, checkout)}.start`;
}

/**
 * Notes, in each evidence directory that lacks it, the commit that is checked out before an agent begins. Without it,
 * whatever the agent commits would be missing from the change under review.
 */
export async function noteStartOfWork(dirs: readonly string[], cwd: string, signal: AbortSignal): Promise<void> {
  // The round reports a checkout that cannot be read; it must not keep the agent from working.
  const checkout = await findCheckout(cwd, signal).catch(() => undefined);
  if (!checkout) return;
  const head = await tryGit({ cwd: checkout.root, signal }, ['rev-parse', '--quiet', '--verify', 'HEAD^{commit}']);
  for (const dir of dirs) {
    const path = await notePath(dir, checkout.root);
    if (existsSync(path)) continue;
    await mkdir(dirname(path), { recursive: true, mode: 0o700 });
    await writeFile(path, head.stdout.trim(), { mode: 0o600, flush: true });
  }
}

/** Empty when the work began before the first commit, and nothing when no start was noted. */
export async function startOfWork(dir: string, checkout: string): Promise<string | undefined> {
  const path = await notePath(dir, checkout);
  return existsSync(path) ? readFile(path, 'utf8') : undefined;
}
