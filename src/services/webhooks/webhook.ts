import type { StoredWebhook } from '../../store/webhooks.ts';

export const authModes = ['token_only', 'hmac_only', 'token_and_hmac'] as const;
export const enforcementModes = ['strict', 'observe'] as const;

/** Stored as JSON: a field may be added, but none may change its meaning. */
export interface WebhookRecord {
  readonly id: string;
  readonly tokenHash: string;
  readonly tokenPrefix: string;
  readonly enabled: boolean;
  readonly authMode: (typeof authModes)[number];
  readonly enforcementMode: (typeof enforcementModes)[number];
  /** Encrypted: a signature cannot be checked against a hash. */
  readonly hmacSecret?: string;
  readonly allowedProfiles: readonly string[];
  readonly createdAt: number;
  readonly updatedAt: number;
  readonly createdBy: string;
}

export type Webhook = WebhookRecord & Omit<StoredWebhook, 'body'>;

export function webhookOf({ body, ...stored }: StoredWebhook): Webhook {
  return { ...JSON.parse(body), ...stored };
}
