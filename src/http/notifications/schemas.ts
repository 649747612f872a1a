import * as z from 'zod';
import { count, jsonObject, strings, time } from '../../api/schemas/common.ts';
import { eventType, noticeEvents } from '../../run/notice.ts';

const source = z.enum(['api', 'config']).describe('What comes from config.yaml cannot be changed here.');
export const event = z.enum(noticeEvents.map(eventType));

const scope = z.object({
  scope: z.enum(['global', 'workspace', 'workflow']),
  name: z.string().describe("The workspace, or the workflow's file name."),
});

export const health = z
  .object({
    channelId: z.string(),
    name: z.string(),
    failing: z.boolean(),
    error: z.string().optional(),
    pending: count.describe('Messages that wait for it.'),
    failedAt: time,
    retryAt: time,
    deliveredAt: time,
  })
  .meta({ id: 'ChannelHealth' });
export type HealthView = z.infer<typeof health>;

export const healthReport = z.object({
  failing: z.array(health),
  problems: strings.describe('The parts of config.yaml that are left out, and why.'),
});
export type HealthReport = z.infer<typeof healthReport>;

export const channelDraft = z
  .looseObject({ name: z.string().trim().min(1).max(100), type: z.string(), enabled: z.boolean().default(true) })
  .describe('Its settings go under the name of its type; /notification-channel-types lists them.');

export const channel = z
  .looseObject({
    id: z.string(),
    name: z.string(),
    type: z.string(),
    enabled: z.boolean(),
    source,
    health,
    onlyChannelOf: z.array(scope).describe('The rules that send to no other channel.'),
  })
  .describe('Its settings are under the name of its type. In place of a secret `x`, they have `xConfigured`.')
  .meta({ id: 'NotificationChannel' });
export type ChannelView = z.infer<typeof channel>;

const channelField = z.object({
  key: z.string(),
  label: z.string(),
  description: z.string(),
  kind: z.enum(['text', 'template', 'flag', 'integer', 'list', 'map']),
  required: z.boolean(),
  secret: z.boolean(),
});
export type ChannelField = z.infer<typeof channelField>;

export const channelKind = z.object({ type: z.string(), label: z.string(), fields: z.array(channelField) });
export type ChannelKind = z.infer<typeof channelKind>;

export const rulesDraft = z.object({
  enabled: z.boolean().default(true),
  inheritGlobal: z.boolean().default(false),
  routes: z.array(
    z.object({
      id: z.string().optional(),
      channelId: z.string(),
      enabled: z.boolean().default(true),
      events: z.array(event).optional().describe('By default: waiting, failed, aborted and rejected.'),
    }),
  ),
});
export type RulesDraft = z.infer<typeof rulesDraft>;

const ruleRoute = z.object({ id: z.string(), channelId: z.string(), enabled: z.boolean(), events: z.array(event) });
export type RouteView = z.infer<typeof ruleRoute>;

export const rules = z
  .object({
    ...scope.shape,
    configured: z.boolean().describe('Whether rules are stored for this scope.'),
    enabled: z.boolean(),
    inheritGlobal: z.boolean(),
    routes: z.array(ruleRoute),
    configRoutes: z.array(ruleRoute).describe('Those of config.yaml, which apply too.'),
  })
  .meta({ id: 'NotificationRules' });
export type RulesView = z.infer<typeof rules>;

export const testResult = z.object({
  channelId: z.string(),
  name: z.string(),
  delivered: z.boolean(),
  error: z.string().optional(),
});
export type TestView = z.infer<typeof testResult>;

const word = z.string().optional();

export const settingsDraft = z.object({
  smtp: z
    .object({
      host: word,
      port: z.union([count.min(1).max(65_535), z.string().regex(/^\d{0,5}$/)]).optional(),
      username: word,
      password: word,
      from: word,
      oauth: z
        .object({
          provider: z.enum(['microsoft', 'google_service_account', 'google_refresh']),
          tenantId: word,
          clientId: word,
          clientSecret: word,
          refreshToken: word,
          serviceAccountJson: word,
        })
        .nullish(),
    })
    .nullable(),
});

export const settings = z.object({
  smtp: z
    .object({
      source,
      host: z.string(),
      port: z.string(),
      username: z.string(),
      from: z.string(),
      passwordConfigured: z.boolean(),
      oauth: jsonObject.optional(),
      error: z.string().optional(),
    })
    .optional(),
});
export type SettingsView = z.infer<typeof settings>;
