import { lstatSync } from 'node:fs';
import { dirname } from 'node:path';
import { isWithin, realPath } from '../process/real-paths.ts';
import { Failure } from '../values/failure.ts';

/** Reprise opens a step's files outside the sandbox, so a link that an agent left must not lead it elsewhere. */
export function refusePlantedLink(path: string, untrustedDirs: readonly string[] = []): void {
  const spellings = new Set(untrustedDirs.flatMap((dir) => [dir, realPath(dir) ?? dir]));
  for (const dir of [...spellings].filter((each) => isWithin(path, each))) {
    let existing = path;
    while (existing !== dir && !isThere(existing)) existing = dirname(existing);
    // A link whose target is missing has no real path, and writing through it would create the target.
    if (existing === dir || isWithin(realPath(existing) ?? '', realPath(dir) ?? dir)) continue;
    throw new Failure(
      `${path} leads out of ${dir} through a link, which a sandboxed command could have made; ` +
        'if it is yours, name its target instead',
    );
  }
}

function isThere(path: string): boolean {
  try {
    return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
  } catch {
    return false;
  }
}
