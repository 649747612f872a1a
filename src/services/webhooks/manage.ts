import { randomBytes } from 'node:crypto';
import type { Engine } from '../../runtime/context/engine.ts';
import { findServedWorkflow } from '../../runtime/definition/directory.ts';
import { hashOf, newId } from '../../runtime/host/ids.ts';
import { encrypt } from '../../store/cipher.ts';
import { AlreadyExists, Refusal } from '../../values/failure.ts';
import { isInsideStep } from '../access/tokens.ts';
import { type Webhook, type WebhookRecord, webhookOf } from './webhook.ts';

type Signing = Pick<WebhookRecord, 'authMode' | 'enforcementMode'>;

const TOKEN_START = 'dagu_wh_';

/** The token is returned here and never again. */
export async function createWebhook(
  engine: Engine,
  workflow: string,
  createdBy: string,
): Promise<{ webhook: Webhook; token: string }> {
  await refuseSteps(engine);
  const { fileName } = findServedWorkflow(engine.host, workflow);
  const { token, stored } = newToken();
  const now = Date.now();
  const record: WebhookRecord = {
    id: newId(),
    ...stored,
    enabled: true,
    authMode: 'token_only',
    enforcementMode: 'strict',
    allowedProfiles: [],
    createdAt: now,
    updatedAt: now,
    createdBy,
  };
  if (!(await engine.store.webhooks.put(fileName, JSON.stringify(record)))) {
    throw new AlreadyExists(`DAG ${fileName} already has a webhook`);
  }
  return { webhook: { ...record, workflow: fileName }, token };
}

export async function findWebhook({ store }: Engine, workflow: string): Promise<Webhook> {
  return webhookOf((await store.webhooks.get(workflow)) ?? noWebhook(workflow));
}

export async function listWebhooks({ store }: Engine): Promise<Webhook[]> {
  return (await store.webhooks.list()).map(webhookOf);
}

export async function deleteWebhook({ store }: Engine, workflow: string): Promise<void> {
  if (!(await store.webhooks.delete(workflow))) noWebhook(workflow);
}

export async function regenerateToken(engine: Engine, workflow: string): Promise<{ webhook: Webhook; token: string }> {
  const { token, stored } = newToken();
  return { webhook: await changeWebhook(engine, workflow, () => stored), token };
}

/** With `signing`, it turns signatures on. Without, it replaces the secret of a webhook that has one. */
export async function issueSecret(
  engine: Engine,
  workflow: string,
  signing?: Signing,
): Promise<{ webhook: Webhook; hmacSecret: string }> {
  const hmacSecret = randomBytes(32).toString('hex');
  const webhook = await changeWebhook(engine, workflow, (record) => ({
    ...checkedSigning(signing ?? signed(record)),
    hmacSecret: encrypt(engine.host.settings, hmacSecret),
  }));
  return { webhook, hmacSecret };
}

export function configureSigning(engine: Engine, workflow: string, signing: Partial<Signing>): Promise<Webhook> {
  return changeWebhook(engine, workflow, (record) => checkedSigning({ ...signed(record), ...signing }));
}

export function disableSigning(engine: Engine, workflow: string): Promise<Webhook> {
  const tokenOnly = { authMode: 'token_only', enforcementMode: 'strict', hmacSecret: undefined } as const;
  return changeWebhook(engine, workflow, () => tokenOnly);
}

/** Retries on a concurrent change and never overwrites it, so that a replaced token cannot come back. */
export async function changeWebhook(
  engine: Engine,
  workflow: string,
  change: (record: WebhookRecord) => Partial<WebhookRecord>,
): Promise<Webhook> {
  await refuseSteps(engine);
  for (;;) {
    const stored = (await engine.store.webhooks.get(workflow)) ?? noWebhook(workflow);
    const record: WebhookRecord = JSON.parse(stored.body);
    const body = JSON.stringify({ ...record, ...change(record), updatedAt: Date.now() });
    if (await engine.store.webhooks.put(workflow, body, stored.body)) return webhookOf({ ...stored, body });
  }
}

function checkedSigning({ authMode, enforcementMode }: Signing): Signing {
  if (authMode === 'token_only') throw new Refusal('invalid', 'authMode must be hmac_only or token_and_hmac');
  if (authMode === 'hmac_only' && enforcementMode === 'observe') {
    throw new Refusal('invalid', 'hmac_only with observe would let anyone start runs; observe with token_and_hmac');
  }
  return { authMode, enforcementMode };
}

function signed(record: WebhookRecord): WebhookRecord {
  if (!record.hmacSecret) throw new Refusal('invalid', 'this webhook has no HMAC secret; enable HMAC first');
  return record;
}

/** With 256 random bits it cannot be guessed, so a fast hash is enough. */
function newToken(): { token: string; stored: Pick<WebhookRecord, 'tokenHash' | 'tokenPrefix'> } {
  const token = TOKEN_START + randomBytes(34).toString('hex');
  return { token, stored: { tokenHash: hashOf(token), tokenPrefix: token.slice(0, TOKEN_START.length + 4) } };
}

async function refuseSteps(engine: Engine): Promise<void> {
  if (await isInsideStep(engine)) throw new Refusal('forbidden', 'a step cannot create or change a webhook');
}

function noWebhook(workflow: string): never {
  throw new Refusal('not-found', `DAG ${workflow} has no webhook`);
}
