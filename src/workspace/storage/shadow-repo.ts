import { createReadStream, existsSync } from 'node:fs';
import { link, mkdir, mkdtemp, readdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { Failure, hasCode } from '../../values/failure.ts';
import { type GitRepo, git, gitLines } from '../git/commands.ts';
import type { Checkout } from '../git/find-checkout.ts';
import { keepOutOfGit } from '../snapshot/scratch.ts';
import { altered, hashOf } from './file-copies.ts';

/**
 * Each checkout has a shadow repository: a bare one in the run's evidence directory, which holds its recorded trees and
 * outlives the checkout. Small files beside it, called notes, hold what else is known of the checkout.
 */
export async function shadowRepoPath(dir: string, checkout: string): Promise<string> {
  const { createHash } = await import('node:crypto');
  return join(dir, 'trees', createHash('sha256').update(checkout).digest('hex').slice(0, 16));
}

export async function readNote(path: string): Promise<string | undefined> {
  return existsSync(path) ? readFile(path, 'utf8') : undefined;
}

/** Writes a note atomically. */
export async function writeNote(path: string, text: string, existing: 'keep' | 'replace'): Promise<void> {
  const draft = `${path}-${crypto.randomUUID()}`;
  await mkdir(dirname(draft), { recursive: true, mode: 0o700 });
  try {
    await writeFile(draft, text, { mode: 0o600, flush: true });
    await (existing === 'keep' ? link : rename)(draft, path);
  } catch (error) {
    if (!hasCode(error, 'EEXIST')) throw error;
  } finally {
    await rm(draft, { force: true });
  }
}

export async function ensureShadowRepo(
  dir: string,
  checkout: Pick<Checkout, 'root' | 'objects' | 'objectFormat'>,
  signal: AbortSignal,
): Promise<string> {
  const shadow = await shadowRepoPath(dir, checkout.root);
  if (!existsSync(shadow)) await initShadowRepo(shadow, checkout.objectFormat, [checkout.objects], signal);
  return shadow;
}

/** Built under another name and then renamed, so that no crash or other process sees it half made. */
async function initShadowRepo(
  shadow: string,
  objectFormat: string,
  alternates: readonly string[] = [],
  signal?: AbortSignal,
): Promise<void> {
  await mkdir(dirname(shadow), { recursive: true, mode: 0o700 });
  const fresh = await mkdtemp(`${shadow}-`);
  try {
    // Refs that are files can be copied one by one.
    const repo = { cwd: fresh, env: { GIT_DEFAULT_REF_FORMAT: 'files' }, signal };
    await git(repo, ['init', '--bare', '--template=', `--object-format=${objectFormat}`]);
    await setAlternates(join(fresh, 'objects'), alternates);
    await rename(fresh, shadow);
  } catch (error) {
    if (!hasCode(error, 'ENOTEMPTY', 'EEXIST')) throw error;
  } finally {
    await rm(fresh, { recursive: true, force: true });
  }
}

/** Lets an object directory read others. Git's file takes paths with colons, which its variable would split. */
export async function setAlternates(objects: string, alternates: readonly string[]): Promise<void> {
  const path = join(objects, 'info', 'alternates');
  const text = `${alternates.join('\n')}\n`;
  if ((await readNote(path)) !== text) await writeNote(path, text, 'replace');
}

/**
 * Throws if the repository has been altered. Git does not check what it reads, so each pack is hashed here: its name is
 * the hash of its content, less the trailer that repeats that hash.
 */
export async function verifyShadowRepo(inShadow: GitRepo, hasMaskedNames: boolean): Promise<void> {
  if (!existsSync(inShadow.cwd)) throw new Failure('its recorded trees are missing');
  const packs = join(inShadow.cwd, 'objects', 'pack');
  for (const name of await readdir(packs)) {
    const [, hash] = /^(?:pack|shared)-([0-9a-f]+)\.pack$/.exec(name) ?? [];
    if (!hash) continue;
    const end = Math.max(0, (await stat(join(packs, name))).size - hash.length / 2 - 1);
    const found = await hashOf(hash.length === 40 ? 'sha1' : 'sha256', createReadStream(join(packs, name), { end }));
    if (found !== hash) throw altered('the stored copy of the change');
  }
  // A directory's placeholder could hide any file, so there may be one only where the journal says that names are masked.
  const replacements = await gitLines(inShadow, ['for-each-ref', '--format=%(objecttype)', 'refs/replace']);
  if (replacements.some((type) => type !== 'blob' && !(type === 'tree' && hasMaskedNames)))
    throw altered('the stored copy of the change');
}

/** Creates the shadow repository that a file from the shared store belongs in. `path` is below `evidenceDir`. */
export async function prepareShadowRepo(evidenceDir: string, path: string): Promise<void> {
  const [, shadow, hash = ''] = /^(trees\/\w+)\/.*[-/](\w+)(\.\w+)?$/.exec(path) ?? [];
  if (!existsSync(join(evidenceDir, '.gitignore'))) await keepOutOfGit(evidenceDir);
  if (shadow && !existsSync(join(evidenceDir, shadow)))
    await initShadowRepo(join(evidenceDir, shadow), hash.length === 64 ? 'sha256' : 'sha1');
}
