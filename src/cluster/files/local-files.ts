import { randomUUID } from 'node:crypto';
import { lstatSync, mkdirSync, readFileSync, type Stats, writeFileSync } from 'node:fs';
import { type FileHandle, opendir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { RunOrigin } from '../../run/events.ts';
import { AREAS, type Area, HOLDER_SUFFIX, type StoredFile } from '../../store/files.ts';
import { hasCode } from '../../values/failure.ts';

export type RunLocation = Pick<RunOrigin, 'key' | 'places'>;

/** Added to the name of a withheld artifact, for the note that other machines have in its place. */
export const NOTE_SUFFIX = '.not-shared.txt';
/** Ends the name of a file that is still being fetched. */
export const DRAFT_SUFFIX = '.reprise-draft';

/** Close to the longest key that the database's index accepts. */
const MAX_PATH_BYTES = 2000;

/** Only a shadow repository's data is shared, since its config could name programs for git to run. */
const EVIDENCE_FILE =
  /^(files\/[0-9a-f]{64}|snapshots\/pack\/pack-[0-9a-f]+\.(pack|idx)|trees\/[0-9a-f]{16}(\.start|\.before|\/objects\/pack\/shared-[0-9a-f]+\.(pack|idx)|\/refs\/replace\/[0-9a-f]+))$/;
const EVIDENCE_DIRECTORY =
  /^(files|snapshots(\/pack)?|trees(\/[0-9a-f]{16}(\/objects(\/pack)?|\/refs(\/replace)?)?)?)$/;

export function rootOf({ places }: RunLocation, area: Area): string | undefined {
  return { logs: places.logDir, artifacts: places.artifactsDir, evidence: places.evidenceDir }[area];
}

/** Whether a file with this path may be pushed to the store or pulled from it. */
export function isShareable(area: Area, path: string): boolean {
  if (area === 'evidence') return EVIDENCE_FILE.test(path);
  return Buffer.byteLength(path) <= MAX_PATH_BYTES && path.split('/').every((part) => !['', '.', '..'].includes(part));
}

/** The paths below a root, each directory before what it holds. It follows no link. */
export async function* walk(root: string, area: Area, below = ''): AsyncGenerator<string> {
  if (!statOf(join(root, below))?.isDirectory()) return;
  const entries = await opendir(join(root, below)).catch((error) => {
    if (!hasCode(error, 'ENOENT', 'EACCES')) throw error;
    return [];
  });
  for await (const entry of entries) {
    const path = join(below, entry.name);
    const isWanted = { logs: entry.isFile(), artifacts: true, evidence: EVIDENCE_FILE.test(path) }[area];
    if (isWanted && !path.endsWith(DRAFT_SUFFIX)) yield path;
    if (entry.isDirectory() && (area !== 'evidence' || EVIDENCE_DIRECTORY.test(path))) yield* walk(root, area, path);
  }
}

export function statOf(path: string): Stats | undefined {
  try {
    return lstatSync(path);
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR', 'ENAMETOOLONG', 'EACCES')) return undefined;
    throw error;
  }
}

export async function readAt(handle: FileHandle, at: number, length: number): Promise<Buffer> {
  const { buffer, bytesRead } = await handle.read(Buffer.allocUnsafe(length), 0, length, at);
  return buffer.subarray(0, bytesRead);
}

export function metadataOf(stats: Stats): Pick<StoredFile, 'size' | 'mode' | 'modifiedAt'> {
  return { size: stats.size, mode: stats.mode & 0o777, modifiedAt: Math.round(stats.mtimeMs) };
}

/** Compares size, mode and time. A copy gets its original's time, so no record of what was fetched is needed. */
export function isCurrent(stats: Stats | undefined, file: StoredFile): boolean {
  if (!stats || stats.isDirectory() || file.kind === 'directory')
    return stats?.isDirectory() === true && file.kind === 'directory';
  const { size, mode, modifiedAt } = metadataOf(stats);
  return file.kind !== 'removed' && size === file.size && mode === file.mode && modifiedAt === file.modifiedAt;
}

/** Changes with every write to the file, even one that puts its time back. */
export function fingerprint(stats: Stats | undefined): string {
  return stats ? `${stats.ino} ${stats.ctimeMs}` : '';
}

// The holder is the machine whose directories a run's steps last wrote to. Its files are newer than the store's, so
// nothing is fetched over them. It is known by a token, which is in the store and beside each of those directories,
// since machines may share some directories and not others.

export function readHolderToken(run: RunLocation, area: Area): string | undefined {
  try {
    return readFileSync(rootOf(run, area) + HOLDER_SUFFIX, 'utf8') || undefined;
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return undefined;
    throw error;
  }
}

/** Reuses this home's token if it has one, so that its own files never count as copies, even for a moment. */
export function markAsHeld(run: RunLocation): string {
  const token = readHolderToken(run, 'evidence') ?? randomUUID();
  for (const area of AREAS) {
    const root = rootOf(run, area);
    if (!root || readHolderToken(run, area) === token) continue;
    mkdirSync(dirname(root), { recursive: true, mode: 0o700 });
    writeFileSync(root + HOLDER_SUFFIX, token, { mode: 0o600 });
  }
  return token;
}
