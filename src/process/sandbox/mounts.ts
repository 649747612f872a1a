import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isWithin } from '../real-paths.ts';
import { type MountFacts, withHomeCovered } from './home-layout.ts';
import { maskedHomeArguments } from './home-mask.ts';
import { hides, type ResolvedRule, resolveRules, ruleFor } from './resolve-rules.ts';

/** Bubblewrap's arguments for the rules. `seals` go last: they make the hidden directories read-only. */
export function mountArguments(facts: MountFacts): { binds: string[]; seals: string[] } {
  const resolved = resolveRules(facts.rules, facts.policy.untrusted);
  const { rules, links, masked } = withHomeCovered(resolved, facts);
  const emptyFile = join(facts.scratch, 'empty');
  writeFileSync(emptyFile, '');
  const binds = rules.flatMap(({ path, access, from = path, isDirectory }) => {
    if (path === masked?.home) return maskedHomeArguments(path, masked.mask);
    if (access === 'write') return ['--bind', from, path];
    if (access === 'overlay') return ['--overlay-src', path, '--tmp-overlay', path];
    if (access === 'read') return ['--ro-bind', from, path];
    if (access === 'visible') return ['--ro-bind-try', path, path];
    return isDirectory ? ['--tmpfs', path] : ['--ro-bind', emptyFile, path];
  });
  const sealed = rules.filter(
    ({ path, access, isDirectory }) => (access === 'hidden' && isDirectory) || path === masked?.home,
  );
  const allLinks = new Map([...lostLinks(resolved, rules, [...links.keys()]), ...links]);
  return {
    binds: [...binds, ...[...allLinks].flatMap(([path, target]) => ['--symlink', target, path])],
    seals: sealed.flatMap(({ path }) => ['--remount-ro', path]),
  };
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
