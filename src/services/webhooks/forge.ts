import { createHmac } from 'node:crypto';
import { restsOnPullRequest } from '../../run/views/summary.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import { Refusal } from '../../values/failure.ts';
import { isSameSecret } from '../access/hashes.ts';
import { Unauthenticated, type WebhookRequest } from './authenticate.ts';

interface Delivery {
  readonly repository?: { readonly html_url?: string };
  readonly pull_request?: { readonly number?: number };
  readonly issue?: { readonly number?: number };
}

/**
 * Brings forward the next poll of the runs that a forge's webhook may concern, and returns how many there are. Nothing
 * else in a delivery is believed.
 */
export async function hurryPolls({ host, store, clock }: Engine, incoming: WebhookRequest): Promise<number> {
  const secret = host.settings.forgeWebhookSecret;
  if (!secret) throw new Refusal('not-found', "a forge's webhooks need the setting forge.webhook_secret");
  const [signature] = incoming.headers.get('x-hub-signature-256') ?? [];
  if (!signature) throw new Unauthenticated('missing webhook HMAC signature');
  const body = await incoming.body();
  if (!isSameSecret(signature, `sha256=${createHmac('sha256', secret).update(body).digest('hex')}`))
    throw new Unauthenticated('invalid webhook HMAC signature');

  const { repository, pull_request, issue } = parse(body);
  const number = (pull_request ?? issue)?.number;
  const rows = (await store.listRuns({ statuses: ['queued', 'waiting'] })).filter(
    (row) =>
      restsOnPullRequest(row) &&
      row.pullRequestUrl?.startsWith(`${repository?.html_url}/`) &&
      (number === undefined || row.workspace?.pullRequest?.number === number),
  );
  const now = clock.now();
  for (const row of rows) await store.runTimes.reschedule(row, { resumesAt: now, dueAt: now });
  return rows.length;
}

function parse(body: Uint8Array): Delivery {
  try {
    return JSON.parse(new TextDecoder().decode(body)) ?? {};
  } catch {
    throw new Refusal('invalid', "the body is not JSON; set the webhook's content type to application/json");
  }
}
