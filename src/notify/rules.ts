import type { NoticeEvent } from '../run/notice.ts';
import { fitsQualifier, parseName, shortName, tagOf } from '../workflow/full-name.ts';

export interface NotificationRoute {
  readonly id: string;
  readonly channelId: string;
  readonly enabled: boolean;
  readonly events: readonly NoticeEvent[];
}

/** `global`, `workspace:<name>` or `workflow:<file name>`. */
export type RuleScope = string;

export interface RuleSet {
  readonly scope: RuleScope;
  readonly source: 'api' | 'config';
  readonly enabled: boolean;
  /** Whether this scope defers to the wider scopes' rules. */
  readonly inheritGlobal: boolean;
  readonly routes: readonly NotificationRoute[];
}

type ScopeNames = Readonly<{ workflow?: string; workspace?: string }>;

export function scopeOf({ workflow, workspace }: ScopeNames): RuleScope {
  if (workflow) return `workflow:${workflow}`;
  return workspace ? `workspace:${workspace.toLowerCase()}` : 'global';
}

/**
 * Cockpit and the API store a workflow's rules under its full name. A rule in `config.yaml` is for every workflow that
 * its name fits: `lint`, `lint@shop` or `lint@home`.
 */
export function isOfScope(set: RuleSet, scope: RuleScope): boolean {
  if (set.scope === scope) return true;
  if (set.source !== 'config' || !scope.startsWith('workflow:')) return false;
  const { name, qualifier } = parseName(set.scope);
  return name === shortName(scope) && fitsQualifier(tagOf(scope), qualifier);
}

/** The routes of the narrowest scope that is configured. That scope applies alone, even if it has none. */
export function routesFor(sets: readonly RuleSet[], { workflow, workspace }: ScopeNames): NotificationRoute[] {
  const applying = [scopeOf({ workflow, workspace }), scopeOf({ workspace }), scopeOf({})]
    .map((scope) => sets.filter((set) => isOfScope(set, scope) && !set.inheritGlobal))
    .find((configured) => configured.length > 0);
  return (applying ?? []).flatMap(activeRoutes);
}

export function activeRoutes({ enabled, inheritGlobal, routes }: RuleSet): NotificationRoute[] {
  return enabled && !inheritGlobal ? routes.filter((route) => route.enabled) : [];
}
