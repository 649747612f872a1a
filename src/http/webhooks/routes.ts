import * as z from 'zod';
import { cockpitUrl } from '../../engine/notifications/read-setup.ts';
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
} from '../../engine/webhooks/manage.ts';
import type { Webhook } from '../../engine/webhooks/webhook.ts';
import { timeText } from '../../values/time-text.ts';
import { API_PREFIX } from '../api.ts';
import { ApiError } from '../errors.ts';
import { type Call, type Handler, type Route, type RouteSpec, route } from '../route.ts';
import { strings } from '../schemas/common.ts';
import { signing, type WebhookView, webhook, withSecret, withToken } from './schemas.ts';
import { triggerRoute } from './trigger.ts';

const W = '/dags/{fileName}/webhook';
const post = { method: 'post', needs: { role: 'developer' }, response: webhook } as const;

export const webhookRoutes = [
  triggerRoute,
  managing(
    {
      ...post,
      method: 'get',
      path: '/webhooks',
      summary: 'List the webhooks',
      response: z.object({ webhooks: z.array(webhook) }),
    },
    async (call) => ({ webhooks: (await listWebhooks(call.engine)).map((one) => view(call, one)) }),
  ),
  managing(
    { ...post, path: W, summary: "Create a workflow's webhook", response: withToken, status: 201 },
    async (call) => issuedView(call, await createWebhook(call.engine, nameOf(call), call.actor.name)),
  ),
  managing({ ...post, method: 'get', path: W, summary: "Read a workflow's webhook" }, async (call) =>
    view(call, await findWebhook(call.engine, nameOf(call))),
  ),
  managing({ method: 'delete', path: W, summary: 'Delete the webhook', needs: post.needs, status: 204 }, (call) =>
    deleteWebhook(call.engine, nameOf(call)),
  ),
  managing({ ...post, path: `${W}/regenerate`, summary: 'Replace its token', response: withToken }, async (call) =>
    issuedView(call, await regenerateToken(call.engine, nameOf(call))),
  ),
  managing(
    { ...post, path: `${W}/toggle`, summary: 'Enable or disable it', body: z.object({ enabled: z.boolean() }) },
    async (call) => view(call, await changeWebhook(call.engine, nameOf(call), () => call.body)),
  ),
  managing(
    {
      ...post,
      path: `${W}/hmac/enable`,
      summary: 'Check signatures, with a new secret',
      body: signing,
      response: withSecret,
    },
    async (call) =>
      issuedView(call, await issueSecret(call.engine, nameOf(call), { enforcementMode: 'strict', ...call.body })),
  ),
  managing(
    { ...post, path: `${W}/hmac/configure`, summary: 'Change how signatures are checked', body: signing },
    async (call) => view(call, await configureSigning(call.engine, nameOf(call), call.body)),
  ),
  managing(
    { ...post, path: `${W}/hmac/regenerate`, summary: 'Replace its secret', response: withSecret },
    async (call) => issuedView(call, await issueSecret(call.engine, nameOf(call))),
  ),
  managing({ ...post, path: `${W}/hmac/disable`, summary: 'Go back to the token alone' }, async (call) =>
    view(call, await disableSigning(call.engine, nameOf(call))),
  ),
  managing(
    {
      method: 'put',
      path: `${W}/profile-selection`,
      summary: 'Set the profiles that a request may name',
      needs: { role: 'admin' },
      body: z.object({ allowedProfiles: strings }),
      response: webhook,
    },
    async (call) => view(call, await changeWebhook(call.engine, nameOf(call), () => call.body)),
  ),
];

/** In the other modes a step could call the API with no credential of its own, or with everyone's. */
function managing<Body, Result = void>(
  spec: RouteSpec<unknown, Body, Result>,
  handle: Handler<unknown, Body, Result>,
): Route {
  return route(spec, async (call) => {
    if (call.api.settings.authMode === 'builtin') return handle(call);
    throw new ApiError(401, 'unauthorized', 'webhooks need auth.mode "builtin"');
  });
}

function nameOf({ param }: Call): string {
  return param('fileName');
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
