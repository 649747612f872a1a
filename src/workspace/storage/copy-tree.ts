import { constants, copyFileSync, lstatSync, readlinkSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { diskFiles, unlessMissing } from '../../process/files.ts';
import { syncDirectories } from './file-copies.ts';

/** Copies a directory that is in use, and syncs the copy. Unlike `fs.cp`, it passes over what vanishes meanwhile. */
export async function copyTree(from: string, to: string, isWanted: (path: string) => boolean): Promise<void> {
  diskFiles.makeDir(to);
  for (const name of diskFiles.list(from)) {
    const [source, target] = [join(from, name), join(to, name)];
    const stat = isWanted(source) ? lstatSync(source, { throwIfNoEntry: false }) : undefined;
    if (stat?.isDirectory()) await copyTree(source, target, isWanted);
    else if (stat?.isSymbolicLink()) unlessMissing(() => symlinkSync(readlinkSync(source), target));
    else if (stat?.isFile() && unlessMissing(() => copyFile(source, target))) await syncDirectories(target);
  }
  await syncDirectories(to);
}

function copyFile(source: string, target: string): true {
  copyFileSync(source, target, constants.COPYFILE_FICLONE);
  return true;
}
