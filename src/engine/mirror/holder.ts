import { randomUUID } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { AREAS, type Area, HOLDER_SUFFIX } from '../../store/files.ts';
import { hasCode } from '../../values/failure.ts';
import { type MirroredRun, rootOf } from './local-files.ts';

// The store has a token for the directories that a run's steps last wrote to. The files there are ahead of the
// store's, so nothing is fetched over them. The token lies beside each directory, since machines may share only some.

export function readToken(run: MirroredRun, area: Area): string | undefined {
  try {
    return readFileSync(rootOf(run, area) + HOLDER_SUFFIX, 'utf8') || undefined;
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return undefined;
    throw error;
  }
}

/** A home keeps its token, so that there is no moment at which its own files count as copies. */
export function markAsHeld(run: MirroredRun): string {
  const token = readToken(run, 'evidence') ?? randomUUID();
  for (const area of AREAS) {
    const root = rootOf(run, area);
    if (!root || readToken(run, area) === token) continue;
    mkdirSync(dirname(root), { recursive: true, mode: 0o700 });
    writeFileSync(root + HOLDER_SUFFIX, token, { mode: 0o600 });
  }
  return token;
}
