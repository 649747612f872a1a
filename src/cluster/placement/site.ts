import { randomBytes } from 'node:crypto';
import { existsSync, linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import type { Files } from '../../process/files.ts';
import type { Settings } from '../../settings/settings.ts';

/** The name that was given to this machine's filesystem, or else one that is made once and kept in the home. */
export function filesystemId({ worker, paths }: Settings): string {
  if (worker.filesystem) return worker.filesystem;
  const path = join(paths.data, 'filesystem');
  if (!existsSync(path)) {
    mkdirSync(paths.data, { recursive: true, mode: 0o700 });
    const draft = `${path}.${process.pid}`;
    writeFileSync(draft, `${hostname()}-${randomBytes(3).toString('hex')}\n`, { flush: true });
    try {
      linkSync(draft, path);
    } catch (error) {
      if (!existsSync(path)) throw error;
    }
    rmSync(draft);
  }
  return readFileSync(path, 'utf8').trim();
}

/** Steps inherit this file's path and not the URL, which is how a `reprise` inside one finds the store. */
export function leaveDatabaseUrl({ databaseUrl, databaseUrlFile: path }: Settings, files: Files): void {
  if (!databaseUrl || !path || files.read(path)?.toString() === databaseUrl) return;
  files.replace(path, databaseUrl);
}
