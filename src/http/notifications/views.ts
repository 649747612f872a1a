import type { ChannelSetting, ChannelType } from '../../notify/channel-type.ts';
import { channelTypes } from '../../notify/channels/table.ts';
import { isOfScope, type RuleScope, type RuleSet } from '../../notify/rules.ts';
import { type Channel, camelKeys, type NotificationSetup } from '../../notify/setup.ts';
import { eventType } from '../../run/notice.ts';
import { scopesRelyingOn } from '../../services/notifications/edit-channels.ts';
import type { ChannelStatus } from '../../services/notifications/health.ts';
import { isObject, type JsonObject } from '../../values/json.ts';
import { timeText } from '../../values/time.ts';
import type {
  ChannelField,
  ChannelKind,
  ChannelView,
  HealthView,
  RouteView,
  RulesView,
  SettingsView,
} from './schemas.ts';

export function healthView(standing: ChannelStatus): HealthView {
  const { channel, name, isFailing, error, pending, failedAt, retryAt, deliveredAt } = standing;
  const times = { failedAt: timeText(failedAt), retryAt: timeText(retryAt), deliveredAt: timeText(deliveredAt) };
  return { channelId: channel, name, failing: isFailing, error, pending, ...times };
}

export function channelView(
  channel: Channel,
  setup: NotificationSetup,
  standings: readonly ChannelStatus[],
): ChannelView {
  const { id, name, type, enabled, source, settings } = channel;
  const fields = Object.entries(channelTypes.find((one) => one.type === type)?.fields ?? {});
  // Only what the type declares, because a misspelt key may hold a secret.
  const shown = fields.map(([key, { isSecret }]) =>
    isSecret ? [`${key}Configured`, settings[key] !== undefined] : [key, settings[key]],
  );
  const unused: ChannelStatus = { channel: id, name, failures: 0, isFailing: false, pending: 0 };
  const health = healthView(standings.find((one) => one.channel === id) ?? unused);
  const onlyChannelOf = scopesRelyingOn(setup, id).map(scopeView);
  return { [type]: Object.fromEntries(shown), id, name, type, enabled, source, health, onlyChannelOf };
}

export function kindView({ type, label, fields }: ChannelType): ChannelKind {
  const views = Object.entries(fields).map(([key, field]) => ({
    key,
    label: field.label,
    description: String(field.schema.description ?? ''),
    kind: kindOf(field),
    required: field.required ?? false,
    secret: field.isSecret ?? false,
  }));
  return { type, label, fields: views };
}

function kindOf({ schema, isTemplate }: ChannelSetting<unknown>): ChannelField['kind'] {
  const kinds = { boolean: 'flag', integer: 'integer', array: 'list', object: 'map' } as const;
  const [, kind] = Object.entries(kinds).find(([type]) => [schema.type].flat().includes(type)) ?? [];
  return kind ?? (isTemplate ? 'template' : 'text');
}

export function rulesView({ rules }: NotificationSetup, scope: RuleScope): RulesView {
  const from = (source: RuleSet['source']): RuleSet[] =>
    rules.filter((set) => isOfScope(set, scope) && set.source === source);
  const [stored] = from('api');
  return {
    ...scopeView(scope),
    configured: stored !== undefined,
    enabled: stored?.enabled ?? true,
    inheritGlobal: stored?.inheritGlobal ?? (scope !== 'global' && from('config').length === 0),
    routes: from('api').flatMap(routeViews),
    configRoutes: from('config').flatMap(routeViews),
  };
}

function scopeView(scope: RuleScope): Pick<RulesView, 'scope' | 'name'> {
  const [kind, ...name] = scope.split(':');
  return { scope: kind as RulesView['scope'], name: name.join(':') };
}

function routeViews({ routes }: RuleSet): RouteView[] {
  return routes.map((route) => ({ ...route, events: route.events.map(eventType) }));
}

export function settingsView({ smtp }: NotificationSetup): SettingsView {
  if (!smtp) return {};
  const { source, problem, settings } = smtp;
  const text = (key: string): string => String(settings[key] ?? '');
  return {
    smtp: {
      source,
      host: text('host'),
      port: text('port'),
      username: text('username'),
      from: text('from'),
      passwordConfigured: text('password') !== '',
      oauth: settings.oauth && isObject(settings.oauth) ? oauthView(camelKeys(settings.oauth)) : undefined,
      error: problem,
    },
  };
}

function oauthView(oauth: JsonObject): JsonObject {
  const shown = Object.entries(oauth).map(([key, value]) =>
    ['provider', 'tenantId', 'clientId'].includes(key) ? [key, value] : [`${key}Configured`, true],
  );
  return Object.fromEntries(shown);
}
