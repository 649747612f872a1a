import { lstatSync, readdirSync, readlinkSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { isWithin, realPath } from '../real-paths.ts';
import { homeMask, maskedHomeArguments } from './home-mask.ts';
import type { Confinement } from './mechanism.ts';
import type { Rule } from './policy.ts';
import { effectiveRules, hides, type ResolvedRule, resolveRules, ruleFor } from './resolve-rules.ts';

interface Layout {
  readonly rules: readonly ResolvedRule[];
  /** Symbolic links to make, each with its target. */
  readonly links: ReadonlyMap<string, string>;
  readonly masked?: { readonly home: string; readonly mask: string };
}

interface MountFacts extends Pick<Confinement, 'policy' | 'scratch'> {
  /** As written, with those for paths that do not exist. */
  readonly rules: readonly Rule[];
}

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

/** Keeps the home's hidden paths hidden, whatever their owner does to them while the command runs. */
function withHomeCovered(resolved: readonly ResolvedRule[], { policy, rules: written, scratch }: MountFacts): Layout {
  const rules = effectiveRules(resolved);
  const home = realPath(policy.home);
  const access = home && (ruleFor(home, rules)?.access ?? 'visible');
  if (!home || home === '/' || access !== 'visible') return { rules, links: new Map() };
  const others = rules.filter(({ path }) => path !== home);
  const found = new Set(resolved.map((rule) => rule.written));
  const isInOverlay = (path: string): boolean =>
    path !== home && isWithin(path, home) && !isWithin(ruleFor(path, others)?.path ?? '/', home);
  const isConcealed = (rule: Rule): boolean => rule.access === 'hidden' || rule.from !== undefined;
  // A login may yet put a token in a settings file that has none, or make the file.
  const settings = policy.scrubbed.filter((path) => !found.has(path));
  const plainSettings = resolveRules(
    settings.map((path) => ({ path, access: 'visible' })),
    policy.untrusted,
  );
  const paths = [
    ...[
      ...others.filter(isConcealed),
      ...written.filter((rule) => rule.access === 'hidden' && !found.has(rule.path)),
    ].map(({ path }) => path),
    ...settings,
  ];
  const links = linksAt([...resolved.filter(isConcealed), ...plainSettings], isInOverlay);
  // A socket cannot be reached through an overlay, so what the workflow names is mounted by itself.
  const named = resolved.filter((rule) => policy.named.includes(rule.written));
  const direct = [...named, ...plainSettings].filter(({ path }) => isInOverlay(path));
  const mask = homeMask(home, { paths, links: [...links.keys()] }, dirname(scratch));
  if (!mask) return withHomeListed(others, home);
  const whole: ResolvedRule = { path: home, written: home, access: 'visible', isDirectory: true };
  return { rules: inOrder([whole, ...others, ...direct]), links, masked: { home, mask } };
}

/** The rules' paths that are links, each with its target. Saving a file often replaces the link, so the sandbox has its own. */
function linksAt(rules: readonly ResolvedRule[], isWanted: (path: string) => boolean): Map<string, string> {
  const links = new Map<string, string>();
  for (const { written, path } of rules) {
    if (written === path || !lstatSync(written, { throwIfNoEntry: false })?.isSymbolicLink()) continue;
    const place = join(realPath(dirname(written)) ?? '/', basename(written));
    if (isWanted(place)) links.set(place, readlinkSync(written));
  }
  return links;
}

/** Without a mask, the home is an empty directory with each entry that is not hidden mounted in it. */
function withHomeListed(rules: readonly ResolvedRule[], home: string): Layout {
  const listed: ResolvedRule[] = [...rules, { path: home, written: home, access: 'hidden', isDirectory: true }];
  const links = new Map<string, string>();
  for (const entry of readdirSync(home, { withFileTypes: true })) {
    const path = join(home, entry.name);
    if (entry.isSymbolicLink()) links.set(path, readlinkSync(path));
    else if (!rules.some((rule) => rule.path === path)) {
      listed.push({ path, written: path, access: 'visible', isDirectory: entry.isDirectory() });
    }
  }
  const isCovered = ({ path, access }: ResolvedRule): boolean => access === 'hidden' && join(path, '..') === home;
  return { rules: inOrder(listed.filter((rule) => !isCovered(rule))), links };
}

function inOrder(rules: readonly ResolvedRule[]): ResolvedRule[] {
  return rules.toSorted((a, b) => a.path.length - b.path.length);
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
