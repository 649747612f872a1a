import * as z from 'zod';
import { strings, time } from '../../api/schemas/common.ts';
import { authModes, enforcementModes } from '../../services/webhooks/webhook.ts';

export const signing = z.object({ authMode: z.enum(authModes), enforcementMode: z.enum(enforcementModes).optional() });

export const webhook = z
  .object({
    id: z.string(),
    dagName: z.string(),
    tokenPrefix: z.string(),
    enabled: z.boolean(),
    authMode: z.enum(authModes),
    hmac: z.object({
      enabled: z.boolean(),
      secretConfigured: z.boolean(),
      enforcementMode: z.enum(enforcementModes),
      algorithm: z.string(),
      headerName: z.string(),
      format: z.string(),
    }),
    profileSelection: z.object({ allowedProfiles: strings }),
    url: z.string().describe('Where to send requests.'),
    createdAt: time,
    updatedAt: time,
    createdBy: z.string(),
    lastUsedAt: time.optional(),
  })
  .meta({ id: 'Webhook' });
export type WebhookView = z.infer<typeof webhook>;

export const withToken = z.object({ webhook, token: z.string().describe('Shown this once.') });
export const withSecret = z.object({ webhook, hmacSecret: z.string().describe('Shown this once.') });

export const triggered = z.object({
  dagRunId: z.string(),
  dagName: z.string(),
  duplicate: z.boolean().optional().describe('This delivery had started its run before.'),
});

export const hurried = z.object({ hurried: z.int().describe('How many runs it concerned.') });
