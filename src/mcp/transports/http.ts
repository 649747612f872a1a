import { createMcpHandler, isLegacyRequest } from '@modelcontextprotocol/server';
import type { Engine } from '../../runtime/context/engine.ts';
import type { Caller } from '../../services/access/roles.ts';
import { inBackground } from '../../services/runs/background.ts';
import type { ServerSettings } from '../../settings/server-settings.ts';
import { connectionFor } from '../server.ts';
import { Subscriptions } from '../subscriptions.ts';
import type { ServerContext } from '../tool.ts';
import { type SessionRequest, Sessions } from './sessions.ts';

/** Streamable HTTP, in the revision of 2026, which has no sessions, and in those of 2025. */
export class McpEndpoint {
  private readonly service: ServerContext;
  private readonly sessions: Sessions;

  constructor(engine: Engine, settings: ServerSettings) {
    this.service = { engine, settings, keep: (work): void => inBackground(engine, work) };
    this.sessions = new Sessions(this.service);
  }

  async answer(exchange: SessionRequest): Promise<Response> {
    const { request, parsedBody, caller, ended } = exchange;
    if (await isLegacyRequest(request, parsedBody)) return this.sessions.answer(exchange);

    // One handler for each request, so that a listener gets only its own subscriptions, and each only once.
    const handler = createMcpHandler(() => connectionFor(this.service, (): Caller => caller).server, {
      legacy: 'reject',
    });
    void ended.then(() => handler.close());
    const response = await handler.fetch(request, { parsedBody });
    const listened = new Subscriptions(this.service.engine, (uri) => handler.notify.resourceUpdated(uri));
    listened.addListened(parsedBody);
    void ended.then(() => listened.close());
    return response;
  }
}
