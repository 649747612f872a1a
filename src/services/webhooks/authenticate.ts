import { createHmac } from 'node:crypto';
import type { Engine } from '../../runtime/context/engine.ts';
import { hashOf } from '../../runtime/host/ids.ts';
import { decrypt } from '../../store/cipher.ts';
import { Failure, messageOf, Refusal } from '../../values/failure.ts';
import { isSameSecret } from '../access/hashes.ts';
import { type Webhook, webhookOf } from './webhook.ts';

/** The caller has not shown that it may use the webhook. */
export class Unauthenticated extends Failure {}

/** A request to a webhook. */
export interface WebhookRequest {
  readonly token?: string;
  /** By lower-case name. */
  readonly headers: ReadonlyMap<string, readonly string[]>;
  /** The raw bytes, which are not read until the token has been checked. */
  body(): Promise<Uint8Array>;
}

export function headerOf({ headers }: WebhookRequest, name: string): string | undefined {
  return headers.get(name)?.join(', ');
}

/** An unauthenticated caller cannot tell whether a webhook exists or is disabled. */
export async function authenticate(engine: Engine, workflow: string, incoming: WebhookRequest): Promise<Webhook> {
  const stored = await engine.store.webhooks.get(workflow);
  const webhook = stored && webhookOf(stored);
  const hasToken = isSameSecret(hashOf(incoming.token ?? ''), webhook?.tokenHash ?? '');
  if (!webhook || (webhook.authMode !== 'hmac_only' && !hasToken)) throw new Unauthenticated('invalid webhook token');

  const fault = webhook.authMode === 'token_only' ? undefined : await signatureFault(engine, webhook, incoming);
  if (fault && webhook.enforcementMode === 'strict') throw new Unauthenticated(fault);
  if (fault) engine.observer.log?.({ at: Date.now(), level: 'warn', message: `webhook of ${workflow}: ${fault}` });
  if (!webhook.enabled) throw new Refusal('forbidden', 'webhook is disabled');
  return webhook;
}

async function signatureFault(engine: Engine, webhook: Webhook, incoming: WebhookRequest): Promise<string | undefined> {
  const given = headerOf(incoming, 'x-dagu-signature') ?? headerOf(incoming, 'x-hub-signature-256');
  if (!given) return 'missing webhook HMAC signature';
  const profile = headerOf(incoming, 'x-dagu-profile');
  const expected = createHmac('sha256', secretOf(engine, webhook))
    .update(profile ? `x-dagu-profile:${profile}\n` : '')
    .update(await incoming.body())
    .digest('hex');
  return isSameSecret(given.toLowerCase(), `sha256=${expected}`) ? undefined : 'invalid webhook HMAC signature';
}

/** A missing encryption key is a server error, whose details belong in the log and not in the response. */
function secretOf({ host }: Engine, { hmacSecret = '', workflow }: Webhook): string {
  try {
    return decrypt(host.settings, hmacSecret);
  } catch (cause) {
    throw new Failure(`the webhook of ${workflow}: ${messageOf(cause)}`, { cause });
  }
}
