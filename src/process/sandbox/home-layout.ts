import { lstatSync, readdirSync, readlinkSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { isWithin, realPath } from '../real-paths.ts';
import { homeMask } from './home-mask.ts';
import type { Confinement } from './mechanism.ts';
import type { Rule } from './policy.ts';
import { effectiveRules, inOrder, type ResolvedRule, resolveRules, ruleFor } from './resolve-rules.ts';

interface Layout {
  readonly rules: readonly ResolvedRule[];
  /** Symbolic links to make, each with its target. */
  readonly links: ReadonlyMap<string, string>;
  readonly masked?: { readonly home: string; readonly mask: string };
}

export interface MountFacts extends Pick<Confinement, 'policy' | 'scratch'> {
  /** As written, with those for paths that do not exist. */
  readonly rules: readonly Rule[];
}

/** Keeps the home's hidden paths hidden, whatever their owner does to them while the command runs. */
export function withHomeCovered(resolved: readonly ResolvedRule[], facts: MountFacts): Layout {
  const rules = effectiveRules(resolved);
  const home = realPath(facts.policy.home);
  const access = home && (ruleFor(home, rules)?.access ?? 'visible');
  if (!home || home === '/' || access !== 'visible') return { rules, links: new Map() };
  const others = rules.filter(({ path }) => path !== home);
  return withHomeMasked(others, home, resolved, facts) ?? withHomeListed(others, home);
}

/** `rules` are the effective ones among `resolved`. */
function withHomeMasked(
  rules: readonly ResolvedRule[],
  home: string,
  resolved: readonly ResolvedRule[],
  { policy, rules: written, scratch }: MountFacts,
): Layout | undefined {
  const isInOverlay = (path: string): boolean =>
    path !== home && isWithin(path, home) && !isWithin(ruleFor(path, rules)?.path ?? '/', home);
  const isConcealed = (rule: Rule): boolean => rule.access === 'hidden' || rule.from !== undefined;
  const found = new Set(resolved.map((rule) => rule.written));
  const missingStores = written.filter(({ access, path }) => access === 'hidden' && !found.has(path));
  // A login may yet put a token in a settings file that has none, or make the file.
  const settings = policy.scrubbed.flatMap((path): Rule[] => (found.has(path) ? [] : [{ path, access: 'visible' }]));
  const presentSettings = resolveRules(settings, policy.untrusted);

  const paths = [...rules.filter(isConcealed), ...missingStores, ...settings].map(({ path }) => path);
  const links = linksAt([...resolved.filter(isConcealed), ...presentSettings], isInOverlay);
  const mask = homeMask(home, { paths, links: [...links.keys()] }, dirname(scratch));
  if (!mask) return undefined;

  // A socket cannot be reached through an overlay, so what the workflow names is mounted by itself.
  const named = resolved.filter((rule) => policy.named.includes(rule.written));
  const direct = [...named, ...presentSettings].filter(({ path }) => isInOverlay(path));
  const whole: ResolvedRule = { path: home, written: home, access: 'visible', isDirectory: true };
  return { rules: inOrder([whole, ...rules, ...direct]), links, masked: { home, mask } };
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
