import { createReadStream, existsSync } from 'node:fs';
import { lstat, readdir, realpath } from 'node:fs/promises';
import { join } from 'node:path';
import type { ChangedFile } from '../../run/evidence.ts';
import type { Variables } from '../../values/scope.ts';
import type { GitRepo } from '../git/commands.ts';
import { checkoutsAt } from '../git/find-checkout.ts';
import {
  type AttemptHistory,
  type BranchTips,
  baseBranches,
  branchTips,
  commitsAddedToBase,
  headOf,
} from '../git/history.ts';
import { keepOutOfGit } from '../snapshot/scratch.ts';
import { hashOfName, KnownSecrets } from '../storage/known-secrets.ts';
import { readNote, shadowRepoPath, writeNote } from '../storage/shadow-repo.ts';

// Each attempt of an agent leaves a note beside the shadow repository, so that a review can tell what agents did from
// what others did before, between and after them.

export interface AttemptNote extends AttemptHistory {
  readonly startedAt: number;
  /** Every branch when it began. Absent once it has ended. */
  readonly branches?: BranchTips;
  /** Hashes of the paths that changed during it. Absent if they are not known. */
  readonly files?: readonly string[];
}

export interface NotedAttempt {
  /** Unique among the attempts of all runs. */
  readonly id: string;
  readonly cwd: string;
  /** The evidence directories of the runs that may review its work. */
  readonly dirs: readonly string[];
}

async function notesDir(dir: string, checkout: string): Promise<string> {
  return `${await shadowRepoPath(dir, checkout)}.attempts`;
}

/** An attempt that goes on after a crash keeps its first note. */
export async function noteAttemptStart({ id, cwd, dirs }: NotedAttempt, signal: AbortSignal): Promise<void> {
  for (const { root } of dirs.length > 0 ? await checkoutsAt(cwd, signal) : []) {
    const repo = { cwd: root, signal };
    const note: AttemptNote = {
      startedAt: Date.now(),
      head: await headOf(repo),
      baseBranches: await baseBranches(repo),
      branches: await branchTips(repo),
      addedToBase: [],
    };
    for (const dir of dirs) {
      await keepOutOfGit(dir);
      await writeNote(join(await notesDir(dir, root), `${id}.json`), JSON.stringify(note), 'keep');
    }
  }
}

/** `changed` are the files that changed in the checkout around `cwd`. Returns them with their names masked. */
export async function noteAttemptEnd(
  { id, cwd, dirs }: NotedAttempt,
  changed: readonly ChangedFile[] | undefined,
  secrets: Variables,
  signal: AbortSignal,
): Promise<readonly ChangedFile[] | undefined> {
  let listed = changed;
  for (const { root } of dirs.length > 0 ? await checkoutsAt(cwd, signal) : []) {
    const own = `${await realpath(cwd)}/`.startsWith(`${root}/`) ? changed : undefined;
    for (const dir of dirs) {
      // The next process may have other values for the secrets, and could no longer find these.
      const known = await KnownSecrets.open(await shadowRepoPath(dir, root), secrets);
      const mask = (path: string): string => known.maskPath(path, 'utf8');
      const files = own?.map((file) => ({
        ...file,
        path: mask(file.path),
        previousPath: file.previousPath && mask(file.previousPath),
      }));
      if (secrets.size > 0) await known.save((await filesWithSecrets(root, own ?? [], known)).map(mask));
      listed = files ?? listed;

      const file = join(await notesDir(dir, root), `${id}.json`);
      const begun: AttemptNote | undefined = JSON.parse((await readNote(file)) ?? 'null');
      if (!begun?.branches) continue;
      const paths = files?.flatMap(({ path, previousPath }) => (previousPath ? [path, previousPath] : path));
      const note = { ...(await ended({ cwd: root, signal }, begun)), files: paths?.map(hashOfName) };
      await writeNote(file, JSON.stringify(note), 'replace');
    }
  }
  return listed;
}

async function filesWithSecrets(root: string, files: readonly ChangedFile[], known: KnownSecrets): Promise<string[]> {
  const found: string[] = [];
  for (const { path, previousPath = path } of files) {
    const isFile = (await lstat(join(root, path)).catch(() => undefined))?.isFile();
    const wasSuspect = known.isSuspect(known.maskPath(previousPath, 'utf8'));
    if (wasSuspect || (isFile && (await known.search.findsIn(createReadStream(join(root, path)))))) found.push(path);
  }
  return found;
}

async function ended(repo: GitRepo, { branches, ...note }: AttemptNote): Promise<AttemptNote> {
  return branches ? { ...note, addedToBase: await commitsAddedToBase(repo, note.baseBranches, branches) } : note;
}

/** An attempt whose end was not noted counts as having lasted until now. */
export async function readAttemptNotes(dir: string, repo: GitRepo): Promise<AttemptNote[]> {
  const folder = await notesDir(dir, repo.cwd);
  const notes: AttemptNote[] = [];
  for (const name of existsSync(folder) ? await readdir(folder) : []) {
    const text = name.endsWith('.json') ? await readNote(join(folder, name)) : undefined;
    if (text) notes.push(await ended(repo, JSON.parse(text)));
  }
  return notes;
}

/** The paths that changed during none of the attempts since `startedAt`. Empty unless every attempt's files are known. */
export function changedByOthers(paths: readonly string[], notes: readonly AttemptNote[], startedAt = 0): string[] {
  if (!notes.some((note) => note.startedAt <= startedAt) || notes.some(({ files }) => !files)) return [];
  const byAgents = new Set(notes.flatMap(({ files = [] }) => files));
  return paths.filter((path) => !byAgents.has(hashOfName(path)));
}
