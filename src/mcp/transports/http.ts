import { createMcpHandler, isLegacyRequest } from '@modelcontextprotocol/server';
import type { Caller } from '../../engine/access/roles.ts';
import { inBackground } from '../../engine/background.ts';
import type { Engine } from '../../engine/engine.ts';
import type { ServerSettings } from '../../settings/server-settings.ts';
import type { Service } from '../call.ts';
import { connectionFor } from '../server.ts';
import { Subscriptions } from '../subscriptions.ts';
import { type Exchange, Sessions } from './sessions.ts';

/** Streamable HTTP, in the revision of 2026, which has no sessions, and in those of 2025. */
export class McpEndpoint {
  private readonly service: Service;
  private readonly sessions: Sessions;

  constructor(engine: Engine, settings: ServerSettings) {
    this.service = { engine, settings, keep: (work): void => inBackground(engine, work) };
    this.sessions = new Sessions(this.service);
  }

  async answer(exchange: Exchange): Promise<Response> {
    const { request, parsedBody, caller, ended } = exchange;
    if (await isLegacyRequest(request, parsedBody)) return this.sessions.answer(exchange);

    // A handler to each request, so that a listener hears only of its own subscriptions, and once.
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
