import { existsSync } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { Failure } from '../../values/failure.ts';
import type { Attempt } from '../action.ts';
import { ifPresent, physicalPath, resolvePath } from '../paths.ts';
import type { CheckoutInputs } from './actions.ts';
import { Git } from './git.ts';
import { withRemote } from './remote.ts';

export function checkOut(inputs: CheckoutInputs, attempt: Attempt): Promise<void> {
  return withRemote(inputs, attempt, async (remote) => {
    const path = resolvePath(inputs.path, attempt);
    const git = new Git(attempt, path, remote);
    const cloned = !(await holdsRepository(git, path));
    const before = cloned ? undefined : await currentCommit(git, path, inputs.force);
    if (cloned) {
      const shallow = inputs.depth ? [`--depth=${inputs.depth}`, '--no-single-branch', '--no-local'] : [];
      const options = ['--quiet', '--no-checkout', '--origin=origin', ...shallow];
      await git.in('/').run(['clone', ...options, '--', remote.address, path], 'clone failed');
    } else {
      if ((await git.ask(['config', 'remote.origin.url'])) !== remote.address) {
        attempt.stderr(`${path} has an origin other than with.repository; fetching from that origin\n`);
      }
      await fetch(git, inputs.depth, []);
    }

    const { ref, commit } = await findCommit(git, inputs.ref?.trim() || 'HEAD', inputs.depth);
    const force = inputs.force ? ['--force'] : [];
    await git.run(['checkout', '--quiet', '--detach', ...force, commit, '--'], 'checkout failed');
    const result = { operation: 'checkout', path, ref, commit, cloned, changed: commit !== before };
    attempt.stdout(`${JSON.stringify(result)}\n`);
  });
}

/** False if the path is free for a clone. A repository in a parent directory does not count. */
async function holdsRepository(git: Git, path: string): Promise<boolean> {
  const found = await ifPresent(stat(path));
  if (found && !found.isDirectory()) throw new Failure(`${path} is not a directory`);
  if (!found || (await readdir(path)).length === 0) return false;
  const top = existsSync(join(path, '.git')) && (await git.ask(['rev-parse', '--show-toplevel']));
  if (top === (await physicalPath(path))) return true;
  throw new Failure(`target directory is not a git repository and is not empty: ${path}`);
}

/** The commit that is checked out, which must have no changes unless they may be discarded. */
async function currentCommit(git: Git, path: string, force: boolean): Promise<string | undefined> {
  // A clone whose ref was not found has no index yet, and would look as if every file had been deleted.
  if (!existsSync(resolve(path, await git.run(['rev-parse', '--git-path', 'index'])))) return undefined;
  if (!force && (await git.run(['status', '--porcelain', '--untracked-files=no', '--ignore-submodules']))) {
    throw new Failure(`${path} has staged or unstaged changes; commit them, or set force: true to discard them`);
  }
  return git.commitOf('HEAD');
}

/** `depth` applies only to a shallow clone, so it never truncates a full history. */
async function fetch(git: Git, depth: number | undefined, refspecs: string[], prefix = 'fetch failed'): Promise<void> {
  const isShallow = (await git.run(['rev-parse', '--is-shallow-repository'])) === 'true';
  const history = isShallow ? [depth ? `--depth=${depth}` : '--unshallow'] : [];
  await git.run(['fetch', '--quiet', '--prune', ...history, '--', 'origin', ...refspecs], prefix);
}

/** Names are looked up on the remote, so that a moved tag or a deleted branch never gives a stale commit. */
async function findCommit(git: Git, ref: string, depth: number | undefined): Promise<{ ref: string; commit: string }> {
  const notFound = `ref "${ref}" not found`;
  const isFullHash = /^([\da-f]{40}|[\da-f]{64})$/i.test(ref);
  const found = isFullHash ? { hash: ref, name: ref, label: ref } : await lookUp(git, ref);
  const hash = found?.hash ?? (/^[\da-f]{7,}$/i.test(ref) ? ref : undefined);
  let commit = hash && (await git.commitOf(hash));
  if (!commit && found) {
    const refspec = found.name.startsWith('refs/tags/') ? `+${found.name}:${found.name}` : found.hash;
    await fetch(git, depth, [refspec], notFound);
    commit = await git.commitOf(found.hash);
  }
  if (!commit) throw new Failure(notFound);
  return { ref: found?.label ?? ref, commit };
}

/** `label` is the ref as it was given, except that `HEAD` is named for its branch. */
async function lookUp(git: Git, ref: string): Promise<{ hash: string; name: string; label: string } | undefined> {
  const names = ref === 'HEAD' || ref.startsWith('refs/') ? [ref] : [`refs/heads/${ref}`, `refs/tags/${ref}`];
  const listing = await git.run(['ls-remote', '--symref', '--', 'origin', ...names], 'fetch failed');
  const lines = listing.split('\n').map((line) => line.split('\t'));
  const label = /^ref: refs\/heads\/(.+)\tHEAD$/m.exec(listing)?.[1] ?? ref;
  for (const name of names) {
    const hash = lines.find(([first, second]) => second === name && !first?.startsWith('ref:'))?.[0];
    if (hash) return { hash, name, label };
  }
  return undefined;
}
