import { inBackground } from '../../services/runs/background.ts';
import { Unauthenticated, type WebhookRequest } from '../../services/webhooks/authenticate.ts';
import { hurryPolls } from '../../services/webhooks/forge.ts';
import { triggerWebhook } from '../../services/webhooks/trigger.ts';
import { Refusal } from '../../values/failure.ts';
import { ApiError } from '../errors.ts';
import { bearerToken } from '../guards/caller.ts';
import { limitBody } from '../mount.ts';
import { type Call, route } from '../route.ts';
import { hurried, triggered } from './schemas.ts';

export const triggerRoute = route(
  'POST /webhooks/{fileName}',
  {
    summary: "Queue a run, with the webhook's own token or signature",
    needs: 'public',
    readsOwnBody: true,
    response: triggered,
  },
  async (call) => {
    if (call.api.settings.authMode !== 'builtin') throw new Refusal('not-found', 'webhooks need auth.mode "builtin"');
    const run = await triggerWebhook(call.engine, call.param('fileName'), incomingOf(call)).catch(as401);
    if (!run) return call.c.body(null, 204);
    inBackground(call.engine, run);
    return { dagRunId: run.id, dagName: run.name, duplicate: run.isRepeat };
  },
);

export const forgeRoute = route(
  'POST /forge/webhook',
  {
    summary: 'Have waiting runs read their pull requests at once, with the signature of forge.webhook_secret',
    needs: 'public',
    readsOwnBody: true,
    response: hurried,
  },
  async (call) => ({ hurried: await hurryPolls(call.engine, incomingOf(call)).catch(as401) }),
);

function as401(error: unknown): never {
  throw error instanceof Unauthenticated ? new ApiError(401, 'unauthorized', error.message) : error;
}

function incomingOf({ api, c }: Call): WebhookRequest {
  let bytes: Promise<Uint8Array> | undefined;
  const read = async (): Promise<Uint8Array> => {
    await limitBody(c, api.settings.maxWebhookBytes, 'bad_request');
    return new Uint8Array(await c.req.arrayBuffer());
  };
  return {
    token: bearerToken(c),
    headers: new Map(Object.entries(c.env.incoming.headersDistinct).map(([name, values]) => [name, values ?? []])),
    body(): Promise<Uint8Array> {
      bytes ??= read();
      return bytes;
    },
  };
}
