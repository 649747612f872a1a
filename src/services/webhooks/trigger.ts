import type { Engine } from '../../runtime/context/engine.ts';
import { enqueueRun } from '../../runtime/create/enqueue.ts';
import type { RunRequest } from '../../runtime/create/new-run.ts';
import { findServedWorkflow } from '../../runtime/definition/directory.ts';
import { pinDefinition } from '../../runtime/definition/pin.ts';
import { derivedId } from '../../runtime/host/ids.ts';
import { AlreadyExists, Refusal } from '../../values/failure.ts';
import { isObject } from '../../values/json.ts';
import type { Workflow } from '../../workflow/workflow.ts';
import { startRun } from '../runs/start.ts';
import { authenticate, headerOf, type WebhookRequest } from './authenticate.ts';
import { payloadOf } from './payload.ts';
import type { Webhook } from './webhook.ts';

export interface Triggered {
  readonly name: string;
  readonly id: string;
  /** This delivery had started its run before. */
  readonly isRepeat?: boolean;
  /** Set when queues are off, and this process drives the run. */
  readonly rested?: Promise<void>;
}

/** Queues the run that a request asks for. GitHub's ping, which only tries the webhook, asks for none. */
export async function triggerWebhook(
  engine: Engine,
  fileName: string,
  incoming: WebhookRequest,
): Promise<Triggered | undefined> {
  const webhook = await authenticate(engine, fileName, incoming);
  refuseProfile(webhook, headerOf(incoming, 'x-dagu-profile'));
  const loaded = pinDefinition(findServedWorkflow(engine.host, fileName).path, engine.host);
  const payload = payloadOf(await incoming.body(), headerOf(incoming, 'content-type'));
  await engine.store.webhooks.markUsed(fileName, Date.now());
  if (headerOf(incoming, 'x-github-event') === 'ping') return undefined;

  // A run's id is unique in the store, so of two deliveries that arrive at once, only one can create it.
  const delivery = headerOf(incoming, 'x-github-delivery') || headerOf(incoming, 'idempotency-key');
  const idOfDelivery = delivery && !payload.runId ? derivedId('webhook', delivery) : undefined;
  const values = [
    { name: 'WEBHOOK_PAYLOAD', value: payload.text },
    { name: 'WEBHOOK_HEADERS', value: forwardedHeaders(loaded.workflow, incoming) },
  ];
  const request: RunRequest = { loaded, trigger: 'webhook', id: payload.runId ?? idOfDelivery, params: { values } };
  try {
    return await (engine.host.settings.queuesEnabled ? enqueueRun(engine, request) : startRun(engine, request));
  } catch (error) {
    if (!idOfDelivery || !(error instanceof AlreadyExists)) throw error;
    return { name: loaded.name, id: idOfDelivery, isRepeat: true };
  }
}

function refuseProfile({ allowedProfiles }: Webhook, profile: string | undefined): void {
  if (!profile) return;
  if (!allowedProfiles.includes(profile)) throw new Refusal('forbidden', `profile "${profile}" is not allowed`);
  throw new Refusal('not-found', `profile "${profile}" not found: runtime profiles are unsupported in Reprise`);
}

function forwardedHeaders({ sections: { webhook = null } }: Workflow, { headers }: WebhookRequest): string {
  const names = [(isObject(webhook) && webhook.forward_headers) || []].flat();
  const wanted = new Set(names.map((name) => String(name).trim().toLowerCase()));
  return JSON.stringify(Object.fromEntries([...headers].filter(([name]) => wanted.has(name))));
}
