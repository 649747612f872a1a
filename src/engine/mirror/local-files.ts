import { lstatSync, type Stats } from 'node:fs';
import { opendir } from 'node:fs/promises';
import { join } from 'node:path';
import type { RunOrigin } from '../../run/events.ts';
import type { Area, StoredFile } from '../../store/files.ts';
import { hasCode } from '../../values/failure.ts';

export type MirroredRun = Pick<RunOrigin, 'key' | 'places'>;

/** Added to the name of a withheld artifact, for the note that other machines have in its place. */
export const NOTE_SUFFIX = '.not-shared.txt';
/** Ends the name of a file that is still being fetched. */
export const DRAFT_SUFFIX = '.reprise-draft';

/** The database's index takes little more. */
const MOST_PATH_BYTES = 2000;

/** Of a tree store only data travels: a repository's configuration can name programs for git to run. */
const EVIDENCE_FILE =
  /^(files\/[0-9a-f]{64}|trees\/[0-9a-f]{16}(\.start|\/objects\/pack\/shared-[0-9a-f]+\.(pack|idx)|\/refs\/replace\/[0-9a-f]+))$/;
const EVIDENCE_DIRECTORY = /^(files|trees(\/[0-9a-f]{16}(\/objects(\/pack)?|\/refs(\/replace)?)?)?)$/;

export function rootOf({ places }: MirroredRun, area: Area): string | undefined {
  return { logs: places.logDir, artifacts: places.artifactsDir, evidence: places.evidenceDir }[area];
}

/** Whether a file may travel under this path, in either direction. */
export function isCarried(area: Area, path: string): boolean {
  if (area === 'evidence') return EVIDENCE_FILE.test(path);
  return Buffer.byteLength(path) <= MOST_PATH_BYTES && path.split('/').every((part) => !['', '.', '..'].includes(part));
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

export function factsOf(stats: Stats): Pick<StoredFile, 'size' | 'mode' | 'modifiedAt'> {
  return { size: stats.size, mode: stats.mode & 0o777, modifiedAt: Math.round(stats.mtimeMs) };
}

/** A copy is given its original's time, so neither side needs a record of what it has. */
export function isCurrent(stats: Stats | undefined, file: StoredFile): boolean {
  if (!stats || stats.isDirectory() || file.kind === 'directory')
    return stats?.isDirectory() === true && file.kind === 'directory';
  const { size, mode, modifiedAt } = factsOf(stats);
  return file.kind !== 'removed' && size === file.size && mode === file.mode && modifiedAt === file.modifiedAt;
}

/** Changes with every write to the file, even one that puts its time back. */
export function fingerprint(stats: Stats | undefined): string {
  return stats ? `${stats.ino} ${stats.ctimeMs}` : '';
}
