import { readdirSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { isWithin, realPath } from '../real-paths.ts';
import { effectiveRules, hides, type ResolvedRule, ruleFor } from './resolve-rules.ts';

interface Layout {
  readonly rules: readonly ResolvedRule[];
  /** Symbolic links to make, each with its target. */
  readonly links: ReadonlyMap<string, string>;
}

/** Bubblewrap's arguments for the rules. `seals` go last: they make the hidden directories read-only. */
export function mountArguments(
  resolved: readonly ResolvedRule[],
  home: string,
  emptyFile: string,
): { binds: string[]; seals: string[] } {
  const { rules, links } = withHomeListed(resolved, realPath(home));
  const binds = rules.flatMap(({ path, access, from = path, isDirectory }) => {
    if (access === 'write') return ['--bind', from, path];
    if (access === 'overlay') return ['--overlay-src', path, '--tmp-overlay', path];
    if (access === 'read') return ['--ro-bind', from, path];
    if (access === 'visible') return ['--ro-bind-try', path, path];
    return isDirectory ? ['--tmpfs', path] : ['--ro-bind', emptyFile, path];
  });
  const sealed = rules.filter(({ access, isDirectory }) => access === 'hidden' && isDirectory);
  const allLinks = new Map([...lostLinks(resolved, rules, [...links.keys()]), ...links]);
  return {
    binds: [...binds, ...[...allLinks].flatMap(([path, target]) => ['--symlink', target, path])],
    seals: sealed.flatMap(({ path }) => ['--remount-ro', path]),
  };
}

/**
 * Makes the home an empty directory, with each entry that is not hidden mounted in it. A mount over a hidden file would
 * fall away when its owner replaces it, as git does with its credentials, and a store that is made later would show.
 */
function withHomeListed(resolved: readonly ResolvedRule[], home: string | undefined): Layout {
  const rules = effectiveRules(resolved);
  const access = home && (ruleFor(home, rules)?.access ?? 'visible');
  if (!home || home === '/' || access !== 'visible') return { rules, links: new Map() };
  const listed = rules.filter(({ path }) => path !== home);
  listed.push({ path: home, written: home, access: 'hidden', isDirectory: true });
  const links = new Map<string, string>();
  for (const entry of readdirSync(home, { withFileTypes: true })) {
    const path = join(home, entry.name);
    if (entry.isSymbolicLink()) links.set(path, readlinkSync(path));
    else if (!rules.some((rule) => rule.path === path)) {
      listed.push({ path, written: path, access: 'visible', isDirectory: entry.isDirectory() });
    }
  }
  const isCovered = ({ path, access }: ResolvedRule): boolean => access === 'hidden' && join(path, '..') === home;
  return { rules: listed.filter((rule) => !isCovered(rule)).sort((a, b) => a.path.length - b.path.length), links };
}

/** The links that lead to something visible but lie in a hidden directory, such as NixOS's `/run/current-system`. */
function lostLinks(
  resolved: readonly ResolvedRule[],
  rules: readonly ResolvedRule[],
  made: string[],
): [string, string][] {
  const links: [string, string][] = [];
  for (const rule of resolved.toSorted((a, b) => a.written.length - b.written.length)) {
    const { written, path } = rule;
    if (written === path || hides(rule) || !hides(ruleFor(written, rules))) continue;
    if ([...made, ...links.map(([link]) => link)].some((link) => isWithin(written, link))) continue;
    links.push([written, path]);
  }
  return links;
}
