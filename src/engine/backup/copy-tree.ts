import { constants, copyFileSync, lstatSync, mkdirSync, readdirSync, readlinkSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { hasCode } from '../../values/failure.ts';
import { syncDirectories } from '../evidence/blobs.ts';

/** Copies a directory that is in use, and syncs the copy. Unlike `fs.cp`, it passes over what vanishes meanwhile. */
export async function copyTree(from: string, to: string, isWanted: (path: string) => boolean): Promise<void> {
  mkdirSync(to, { recursive: true, mode: 0o700 });
  for (const name of unlessGone(() => readdirSync(from)) ?? []) {
    const [source, target] = [join(from, name), join(to, name)];
    const stat = isWanted(source) ? lstatSync(source, { throwIfNoEntry: false }) : undefined;
    if (stat?.isDirectory()) await copyTree(source, target, isWanted);
    else if (stat?.isSymbolicLink()) unlessGone(() => symlinkSync(readlinkSync(source), target));
    else if (stat?.isFile() && unlessGone(() => copyFile(source, target))) await syncDirectories(target);
  }
  await syncDirectories(to);
}

function copyFile(source: string, target: string): true {
  copyFileSync(source, target, constants.COPYFILE_FICLONE);
  return true;
}

function unlessGone<T>(use: () => T): T | undefined {
  try {
    return use();
  } catch (error) {
    if (hasCode(error, 'ENOENT')) return undefined;
    throw error;
  }
}
