import * as z from 'zod';
import { strings } from '../../api/schemas/common.ts';
import { withoutExtension } from '../../runtime/definition/directory.ts';
import { cockpitUrl } from '../../services/notifications/read-setup.ts';
import {
  changeWebhook,
  configureSigning,
  createWebhook,
  deleteWebhook,
  disableSigning,
  findWebhook,
  issueSecret,
  listWebhooks,
  regenerateToken,
} from '../../services/webhooks/manage.ts';
import type { Webhook, WebhookRecord } from '../../services/webhooks/webhook.ts';
import { timeText } from '../../values/time.ts';
import { ApiError } from '../errors.ts';
import { API_PREFIX, type Call, type Need, type Route, route } from '../route.ts';
import { signing, type WebhookView, webhook, withSecret, withToken } from './schemas.ts';
import { forgeRoute, triggerRoute } from './trigger.ts';

const W = '/dags/{fileName}/webhook';
const DEVELOP: Need = { role: 'developer' };
const plain = { needs: DEVELOP, response: webhook };
const profiles = z.object({ allowedProfiles: strings });

const managementRoutes = [
  route(
    'GET /webhooks',
    { summary: 'List the webhooks', needs: DEVELOP, response: z.object({ webhooks: z.array(webhook) }) },
    async (call) => ({ webhooks: (await listWebhooks(call.engine)).map((one) => view(call, one)) }),
  ),
  route(
    `POST ${W}`,
    { summary: "Create a workflow's webhook", needs: DEVELOP, response: withToken, status: 201 },
    async (call) => issuedView(call, await createWebhook(call.engine, nameOf(call), call.actor.name)),
  ),
  route(`GET ${W}`, { summary: "Read a workflow's webhook", ...plain }, async (call) =>
    view(call, await findWebhook(call.engine, nameOf(call))),
  ),
  route(`DELETE ${W}`, { summary: 'Delete the webhook', needs: DEVELOP, status: 204 }, (call) =>
    deleteWebhook(call.engine, nameOf(call)),
  ),
  route(`POST ${W}/regenerate`, { summary: 'Replace its token', needs: DEVELOP, response: withToken }, async (call) =>
    issuedView(call, await regenerateToken(call.engine, nameOf(call))),
  ),
  route(
    `POST ${W}/toggle`,
    { summary: 'Enable or disable it', ...plain, body: z.object({ enabled: z.boolean() }) },
    change,
  ),
  route(
    `POST ${W}/hmac/enable`,
    { summary: 'Check signatures, with a new secret', needs: DEVELOP, body: signing, response: withSecret },
    async (call) =>
      issuedView(call, await issueSecret(call.engine, nameOf(call), { enforcementMode: 'strict', ...call.body })),
  ),
  route(
    `POST ${W}/hmac/configure`,
    { summary: 'Change how signatures are checked', ...plain, body: signing },
    async (call) => view(call, await configureSigning(call.engine, nameOf(call), call.body)),
  ),
  route(
    `POST ${W}/hmac/regenerate`,
    { summary: 'Replace its secret', needs: DEVELOP, response: withSecret },
    async (call) => issuedView(call, await issueSecret(call.engine, nameOf(call))),
  ),
  route(`POST ${W}/hmac/disable`, { summary: 'Go back to the token alone', ...plain }, async (call) =>
    view(call, await disableSigning(call.engine, nameOf(call))),
  ),
  route(
    `PUT ${W}/profile-selection`,
    {
      summary: 'Set the profiles that a request may name',
      needs: { role: 'admin' },
      body: profiles,
      response: webhook,
    },
    change,
  ),
];

export const webhookRoutes = [triggerRoute, forgeRoute, ...managementRoutes.map(withBuiltinAuth)];

/**
 * Only builtin auth may manage webhooks. In the other modes a step could call the API without a credential of its own.
 */
function withBuiltinAuth(unguarded: Route): Route {
  const handle: Route['handle'] = async (call) => {
    if (call.api.settings.authMode === 'builtin') return unguarded.handle(call);
    throw new ApiError(401, 'unauthorized', 'webhooks need auth.mode "builtin"');
  };
  return { ...unguarded, handle };
}

async function change(call: Call<unknown, Partial<WebhookRecord>>): Promise<WebhookView> {
  return view(call, await changeWebhook(call.engine, nameOf(call), () => call.body));
}

function nameOf({ param }: Call): string {
  return withoutExtension(param('fileName'));
}

function issuedView<T extends { webhook: Webhook }>(
  call: Call,
  issued: T,
): Omit<T, 'webhook'> & { webhook: WebhookView } {
  return { ...issued, webhook: view(call, issued.webhook) };
}

function view({ engine }: Call, hook: Webhook): WebhookView {
  const { id, workflow, tokenPrefix, enabled, authMode, enforcementMode, createdBy, lastUsedAt } = hook;
  return {
    id,
    dagName: workflow,
    tokenPrefix,
    enabled,
    authMode,
    hmac: {
      enabled: authMode !== 'token_only',
      secretConfigured: hook.hmacSecret !== undefined,
      enforcementMode,
      algorithm: 'HMAC-SHA256',
      headerName: 'X-Dagu-Signature',
      format: 'sha256=<hex>',
    },
    profileSelection: { allowedProfiles: [...hook.allowedProfiles] },
    url: `${cockpitUrl(engine)}${API_PREFIX}/webhooks/${encodeURIComponent(workflow)}`,
    createdAt: timeText(hook.createdAt),
    updatedAt: timeText(hook.updatedAt),
    createdBy,
    lastUsedAt: lastUsedAt === undefined ? undefined : timeText(lastUsedAt),
  };
}
