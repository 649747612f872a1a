import { readFileSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { isWithin, realPath } from '../real-paths.ts';
import type { Policy, Rule } from './policy.ts';

/** A rule for the real path of something that exists. */
export interface ResolvedRule extends Rule {
  /** The path before its links were followed. */
  readonly written: string;
  readonly isDirectory: boolean;
}

/** Follows links, and drops the rules for what does not exist. The rest come in the order in which to apply them. */
export function resolveRules(rules: readonly Rule[], untrusted: readonly string[]): ResolvedRule[] {
  const roots = untrusted.map((dir) => ({ dir, real: realPath(dir) ?? dir }));
  const resolved = rules.flatMap((rule) => {
    const path = rule.from ? realPathOfMissing(rule.path) : realPath(rule.path);
    if (path === undefined) return [];
    const escapes = roots.some(({ dir, real }) => isWithin(rule.path, dir) && !isWithin(path, real));
    if (escapes && rule.access !== 'hidden') return [];
    return { ...rule, path, written: rule.path, isDirectory: statSync(rule.from ?? path).isDirectory() };
  });
  return inOrder(resolved);
}

/** Outer paths first. Rules for one path keep their order. */
export function inOrder(rules: readonly ResolvedRule[]): ResolvedRule[] {
  return rules.toSorted((a, b) => a.path.length - b.path.length);
}

/** The rule that holds for a path. */
export function ruleFor<R extends Rule>(path: string, rules: readonly R[]): R | undefined {
  return rules.findLast((rule) => isWithin(path, rule.path));
}

export function hides(rule: Rule | undefined): boolean {
  return rule?.access === 'hidden' || rule?.access === 'temporary';
}

/** Leaves out each rule that is overruled, or that changes nothing. */
export function effectiveRules(rules: readonly ResolvedRule[]): ResolvedRule[] {
  const kept: ResolvedRule[] = [];
  for (const rule of rules) {
    const above = ruleFor(rule.path, kept);
    if (rule.access === 'visible' && !hides(above)) continue;
    if (above?.path === rule.path) kept.splice(kept.indexOf(above), 1);
    const parent = ruleFor(rule.path, kept);
    const isNeeded = rule.access === 'hidden' ? !hides(parent) : rule.access !== 'visible' || hides(parent);
    if (isNeeded) kept.push(rule);
  }
  return kept;
}

/** Hides the Unix sockets that are bound now: a read-only mount does not stop a connection. */
export function socketRules({ named }: Policy): Rule[] {
  const allowed = named.map(realPath);
  // The eighth column is the path.
  const bound = readFileSync('/proc/net/unix', 'utf8').matchAll(/^\S+(?: +\S+){6} (\/.*)$/gm);
  return [...new Set(Array.from(bound, ([, path = '']) => path))].flatMap((written) => {
    const path = realPath(written);
    if (!path || allowed.includes(path) || allowed.includes(dirname(path))) return [];
    return statSync(path, { throwIfNoEntry: false })?.isSocket() ? { path, access: 'hidden' } : [];
  });
}

function realPathOfMissing(path: string): string {
  return realPath(path) ?? join(realPathOfMissing(dirname(path)), basename(path));
}
