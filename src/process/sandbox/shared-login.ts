import { closeSync, constants, fstatSync, openSync, readFileSync, rmSync } from 'node:fs';
import { isObject, type Json, type JsonObject } from '../../values/json.ts';
import { diskFiles } from '../files.ts';
import { realPath } from '../real-paths.ts';

const POLL_MS = 200;
const MAX_BYTES = 1024 * 1024;

/** By the path of the copy, which the steps of a run share. */
const sharing = new Map<string, { users: number; stop(): void }>();

/**
 * Keeps the user's credential file and the run's copy alike, whichever side renews the token. A mount of the one file
 * would not do, because a CLI may replace it by renaming. Returns how to stop, which removes the copy.
 */
export function shareLogin(original: string, copy: string): () => void {
  const shared = sharing.get(copy) ?? { users: 0, stop: startSharing(realPath(original) ?? original, copy) };
  sharing.set(copy, shared);
  shared.users += 1;
  return (): void => {
    shared.users -= 1;
    if (shared.users > 0) return;
    sharing.delete(copy);
    shared.stop();
  };
}

function startSharing(original: string, copy: string): () => void {
  const removeCopy = (): void => rmSync(copy, { recursive: true, force: true });
  let agreed: string | undefined;
  const sync = (): void => {
    const [outside, inside] = [readLogin(original), readLogin(copy)];
    try {
      if (outside !== undefined && outside !== agreed) {
        diskFiles.replace(copy, outside, { flush: false });
        agreed = outside;
      } else if (outside !== undefined && inside !== undefined && inside !== agreed && isRenewal(outside, inside)) {
        diskFiles.replace(original, inside);
        agreed = inside;
      }
    } catch {
      // The next poll tries again.
    }
  };
  removeCopy();
  sync();
  const timer = setInterval(sync, POLL_MS);
  return (): void => {
    clearInterval(timer);
    sync();
    removeCopy();
  };
}

/** Nothing unless it is a plain file with a whole JSON object: not a link, and not one that is half written. */
function readLogin(path: string): string | undefined {
  let fd: number | undefined;
  try {
    fd = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    const stat = fstatSync(fd);
    const text = stat.isFile() && stat.size <= MAX_BYTES ? readFileSync(fd, 'utf8') : '';
    return isObject(JSON.parse(text)) ? text : undefined;
  } catch {
    return undefined;
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}

/**
 * A renewal logs nobody out, and brings nothing to run. pi runs a value that begins with `!`, and OpenCode takes settings
 * from a key that is a URL.
 */
function isRenewal(before: string, after: string): boolean {
  const runnable = (login: JsonObject): string[] => [
    ...Object.keys(login).filter((key) => key.includes('://')),
    ...textsIn(login).filter((text) => text.startsWith('!')),
  ];
  const known = runnable(JSON.parse(before));
  const renewed: JsonObject = JSON.parse(after);
  return textsIn(renewed).length > 0 && runnable(renewed).every((text) => known.includes(text));
}

function textsIn(value: Json): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(textsIn) : [];
}
