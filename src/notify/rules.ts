import type { NoticeEvent } from '../run/notice.ts';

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

/** The routes of the narrowest scope that is configured. That scope applies alone, even if it has none. */
export function routesFor(sets: readonly RuleSet[], { workflow, workspace }: ScopeNames): NotificationRoute[] {
  const applying = [scopeOf({ workflow, workspace }), scopeOf({ workspace }), scopeOf({})]
    .map((scope) => sets.filter((set) => set.scope === scope && !set.inheritGlobal))
    .find((configured) => configured.length > 0);
  return (applying ?? []).flatMap(activeRoutes);
}

export function activeRoutes({ enabled, inheritGlobal, routes }: RuleSet): NotificationRoute[] {
  return enabled && !inheritGlobal ? routes.filter((route) => route.enabled) : [];
}
