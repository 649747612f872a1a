// A mount over a credential store falls away when its owner replaces it, and cannot cover one that is made later. So the
// home is shown through an overlay, whose top layer, the mask, has a whiteout for each store.
import { spawnSync } from 'node:child_process';
import { linkSync, mkdirSync, mkdtempSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { isWithin, realPath } from '../real-paths.ts';
import { findProgram, supports } from './availability.ts';

/** For bubblewrap. What it writes there, to make places for later mounts, is thrown away. */
export function maskedHomeArguments(home: string, mask: string): string[] {
  return ['--overlay-src', home, '--overlay-src', mask, '--tmp-overlay', home];
}

/** A whiteout is the device 0:0, which any user may make. Those of the masks are hard links to this one. */
interface Whiteout {
  readonly path: string;
  /** How many names it should have. With fewer, something has been deleted from a mask. */
  links: number;
  /** The masks made so far, by their paths. Each is used for one day only, since cleaners of `/tmp` delete old files. */
  readonly masks: Map<string, string>;
}

/** Well below the 65,000 that ext4 allows a file. */
const MAX_LINKS = 30_000;

let current: Whiteout | undefined;

/**
 * A mask that removes `paths`, and the symbolic `links` themselves, from the real `home`. Nothing if this machine cannot
 * use one.
 */
export function homeMask(
  home: string,
  { paths, links }: { paths: readonly string[]; links: readonly string[] },
  privateDir: string,
): string | undefined {
  const whiteout = hasMountsBelow(home) ? undefined : workingWhiteout(home, privateDir);
  if (!whiteout) return undefined;
  const removed = [...new Set([...realOrFirstMissing(paths), ...links])].filter(
    (path) => path !== home && isWithin(path, home),
  );
  const key = JSON.stringify([new Date().toDateString(), home, removed]);
  const known = whiteout.masks.get(key);
  if (known) return known;
  const mask = mkdtempSync(join(privateDir, 'mask'));
  for (const path of removed.filter((each) => !removed.some((dir) => dir !== each && isWithin(each, dir)))) {
    const place = join(mask, relative(home, path));
    // The mask's directory would take the place of a file of that name.
    if (!statSync(dirname(path), { throwIfNoEntry: false })?.isDirectory()) continue;
    mkdirSync(dirname(place), { recursive: true });
    linkSync(whiteout.path, place);
    whiteout.links += 1;
  }
  whiteout.masks.set(key, mask);
  return mask;
}

/** Removing a missing path itself would make its missing parents appear. */
function realOrFirstMissing(paths: readonly string[]): string[] {
  const known = new Map<string, string | undefined>();
  const real = (path: string): string | undefined => {
    if (!known.has(path)) known.set(path, realPath(path));
    return known.get(path);
  };
  const resolve = (path: string): string => {
    const parent = real(dirname(path));
    return parent ? (real(path) ?? join(parent, basename(path))) : resolve(dirname(path));
  };
  return paths.map(resolve);
}

/** An overlay would not show a filesystem that is mounted inside the home. The kernel's table writes a space or a backslash in octal. */
function hasMountsBelow(home: string): boolean {
  const written = home.replace(
    /[ \t\n\\]/g,
    (character) => `\\${character.charCodeAt(0).toString(8).padStart(3, '0')}`,
  );
  return readFileSync('/proc/self/mounts', 'utf8').includes(` ${written}/`);
}

/** A whiteout that a trial sandbox has shown to work here. A new one is made if the last is damaged or has too many links. */
function workingWhiteout(home: string, privateDir: string): Whiteout | undefined {
  if (!current || current.links !== linkCount(current.path) || current.links > MAX_LINKS) {
    const path = join(mkdtempSync(join(privateDir, 'layer')), 'whiteout');
    spawnSync(findProgram('mknod') ?? 'mknod', [path, 'c', '0', '0'], { env: {} });
    current = { path, links: linkCount(path), masks: new Map() };
  }
  if (current.links === 0) return undefined;
  const isHidden = ['/bin/sh', '-c', 'test ! -e "$0"', join(home, basename(current.path))];
  return supports(maskedHomeArguments(home, dirname(current.path)), isHidden) ? current : undefined;
}

function linkCount(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.nlink ?? 0;
}
