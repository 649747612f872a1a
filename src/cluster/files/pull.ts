import { randomUUID } from 'node:crypto';
import { constants, mkdirSync, readdirSync, renameSync, rmSync, type Stats, writeFileSync } from 'node:fs';
import { type FileHandle, open } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { type Area, CHUNK_BYTES, type FileFilter, type FileStore, type StoredFile } from '../../store/files.ts';
import { Failure } from '../../values/failure.ts';
import { withheldText } from './limits.ts';
import {
  DRAFT_SUFFIX,
  fingerprint,
  isCurrent,
  isShareable,
  NOTE_SUFFIX,
  type RunLocation,
  readAt,
  readHolderToken,
  rootOf,
  statOf,
} from './local-files.ts';

const MAX_PASSES = 10;
/** How much of a log's end is compared, to see that it is the beginning of the store's. */
const OVERLAP_BYTES = 4096;

export interface PullRequest extends FileFilter {
  readonly run: RunLocation;
  readonly area: Area;
  /** No step is running, so even the holder fetches the run's own log, and a directory that it has lost. */
  readonly isAtRest?: boolean;
}

interface Stale {
  readonly file: StoredFile;
  readonly local?: Stats;
}

/**
 * Brings this machine's copy of a run's files up to the store's, and returns the store's list of them. Other processes
 * may be doing the same.
 */
export async function pull(store: FileStore, request: PullRequest): Promise<StoredFile[]> {
  const root = rootOf(request.run, request.area);
  if (!root) return [];
  for (let pass = 0; pass < MAX_PASSES; pass += 1) {
    const files = await store.list(request.run.key, request.area, request);
    let isWhole = true;
    for (const stale of await findStale(store, request, root, files)) {
      isWhole = (await refresh(store, request.run.key, root, stale)) && isWhole;
    }
    if (isWhole) return files;
  }
  throw new Failure(`the run's ${request.area} could not be fetched whole from the store; try again`);
}

async function findStale(
  store: FileStore,
  { run, area, isAtRest }: PullRequest,
  root: string,
  files: readonly StoredFile[],
): Promise<Stale[]> {
  const stale = files
    .filter(({ path }) => isShareable(area, path))
    .map((file) => ({ file, local: statOf(join(root, file.path)) }))
    .filter(({ file, local }) =>
      file.kind === 'removed' ? (local ?? statOf(join(root, file.path + NOTE_SUFFIX))) : !isCurrent(local, file),
    );
  // The token is read after the files, so that what a new owner's step has just written here never counts as stale.
  const wasClearedAway = isAtRest && !statOf(root);
  const token = stale.length > 0 && !wasClearedAway && readHolderToken(run, area);
  if (token && token === ((await store.holder(run.key)) ?? token)) {
    const isRunLog = (path: string): boolean => area === 'logs' && path === basename(run.places.logFile);
    return stale.filter(({ file, local }) => (area !== 'artifacts' && !local) || (isAtRest && isRunLog(file.path)));
  }
  // Removals first, and a directory's content before the directory, since one may give way to a file.
  const order = ({ file }: Stale): number => (file.kind === 'removed' ? -file.path.length : file.path.length);
  return stale.sort((a, b) => order(a) - order(b));
}

/** False when the file changed meanwhile, here or in the store. */
async function refresh(store: FileStore, key: string, root: string, { file, local }: Stale): Promise<boolean> {
  const target = join(root, file.path);
  const isUnchanged = (): boolean => {
    const now = statOf(target);
    return (local?.isDirectory() && now?.isDirectory()) || fingerprint(now) === fingerprint(local);
  };
  if (file.area === 'evidence')
    await (await import('../../workspace/storage/shadow-repo.ts')).prepareShadowRepo(root, file.path);
  if (!hasRealParents(root, file.path, file.kind !== 'removed')) return true;
  const isNoted = file.area === 'artifacts' && file.kind === 'withheld';
  if (file.area === 'artifacts' && !isNoted) rmSync(target + NOTE_SUFFIX, { force: true });

  if (file.kind !== 'file') {
    if (!isUnchanged()) return false;
    const holdsOthers = local?.isDirectory() && readdirSync(target).length > 0;
    const isOnlyCopy = file.kind === 'withheld' && local && Math.round(local.mtimeMs) >= file.modifiedAt;
    if (local && !holdsOthers && !isOnlyCopy && file.area === 'artifacts')
      rmSync(target, { recursive: true, force: true });
    if (file.kind === 'directory') mkdirSync(target, { recursive: true, mode: (file.mode & 0o777) | 0o700 });
    if (isNoted && !statOf(target + NOTE_SUFFIX))
      writeFileSync(target + NOTE_SUFFIX, `${withheldText(basename(target), file.problem ?? '')}\n`, { mode: 0o600 });
    return true;
  }
  if (file.area === 'logs' && local?.isFile()) {
    // The store has only the start of this log, and this machine has all of it.
    if (file.problem && local.size > file.size) return true;
    if (local.size <= file.size && (await extendLog(store, key, target, file, local.size))) return true;
  }
  const draft = join(dirname(target), randomUUID() + DRAFT_SUFFIX);
  const handle = await open(draft, 'wx', 0o600);
  try {
    if (!(await download(store, key, handle, file, 0)) || !isUnchanged()) return false;
    if (local?.isDirectory()) rmSync(target, { recursive: true });
    renameSync(draft, target);
    return true;
  } finally {
    await handle.close();
    rmSync(draft, { force: true });
  }
}

/**
 * Appends the rest of the store's log. False if the local one is not its prefix, as after losing the run in mid-step.
 */
async function extendLog(
  store: FileStore,
  key: string,
  target: string,
  file: StoredFile,
  size: number,
): Promise<boolean> {
  const handle = await open(target, constants.O_RDWR | constants.O_NOFOLLOW);
  try {
    const from = Math.max(0, size - OVERLAP_BYTES);
    const isPrefix =
      size === 0 || (await readAt(handle, from, size - from)).equals(await store.read(key, file.version, from, size));
    return isPrefix && (await download(store, key, handle, file, size));
  } finally {
    await handle.close();
  }
}

async function download(
  store: FileStore,
  key: string,
  handle: FileHandle,
  file: StoredFile,
  from: number,
): Promise<boolean> {
  for (let at = from; at < file.size; at += CHUNK_BYTES) {
    const end = Math.min(at + CHUNK_BYTES, file.size);
    const bytes = await store.read(key, file.version, at, end);
    if (bytes.length < end - at) return false;
    for (let done = 0; done < bytes.length; )
      done += (await handle.write(bytes, done, bytes.length - done, at + done)).bytesWritten;
  }
  await handle.chmod(file.mode & 0o777);
  await handle.utimes(new Date(), new Date(file.modifiedAt));
  return true;
}

/** Whether every parent is a real directory. A step may have left a link that leads out of the root. */
function hasRealParents(root: string, path: string, creates: boolean): boolean {
  let dir = dirname(root);
  for (const part of [basename(root), ...path.split('/').slice(0, -1)]) {
    dir = join(dir, part);
    if (creates && !statOf(dir)) mkdirSync(dir, { recursive: true, mode: 0o700 });
    if (!statOf(dir)?.isDirectory()) return false;
  }
  return true;
}
