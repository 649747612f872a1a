import { randomUUID } from 'node:crypto';
import { isInitializeRequest, WebStandardStreamableHTTPServerTransport } from '@modelcontextprotocol/server';
import type { Caller } from '../../services/access/roles.ts';
import { type Connection, connectionFor } from '../server.ts';
import type { ServerContext } from '../tool.ts';

/** A request whose credential has been checked and whose body has been read. */
export interface SessionRequest {
  readonly request: Request;
  readonly parsedBody?: unknown;
  readonly caller: Caller;
  /** Resolves once the answer has been sent, or the client has gone. */
  readonly ended: Promise<unknown>;
}

interface Session extends Connection {
  readonly transport: WebStandardStreamableHTTPServerTransport;
  readonly holder: { caller: Caller };
  openRequests: number;
}

/** Few clients end their sessions, so a caller's idlest one makes room for a new one. */
const MAX_SESSIONS_EACH = 64;

/**
 * Sessions for the 2025 protocol, where notifications go on a separate stream that only a session links to its client.
 */
export class Sessions {
  /** The one used last comes last. */
  private readonly open = new Map<string, Session>();

  constructor(private readonly service: ServerContext) {}

  async answer({ request, parsedBody, caller, ended }: SessionRequest): Promise<Response> {
    const named = request.headers.get('Mcp-Session-Id');
    if (!named && request.method !== 'POST') return refusal(405, 'Without a session, only POST is allowed');
    // A script may send a single request with no session.
    const id = named ?? (isInitializeRequest(parsedBody) ? randomUUID() : undefined);
    const session = named ? this.open.get(named) : await this.begin(caller, id);
    if (!session || session.holder.caller.id !== caller.id) return refusal(404, 'Session not found');

    session.holder.caller = caller;
    session.openRequests += 1;
    if (id) {
      this.open.delete(id);
      this.open.set(id, session);
    }
    void ended.then(() => {
      session.openRequests -= 1;
      return id ? undefined : session.server.close();
    });
    const response = await session.transport.handleRequest(request, { parsedBody });
    if (request.method === 'GET' && response.ok) session.subscriptions.resend();
    return response;
  }

  private async begin(caller: Caller, id: string | undefined): Promise<Session> {
    if (id) this.makeRoom(caller);
    const holder = { caller };
    const connection = connectionFor(this.service, () => holder.caller);
    const transport = new WebStandardStreamableHTTPServerTransport({
      enableJsonResponse: true,
      sessionIdGenerator: id ? (): string => id : undefined,
    });
    transport.onclose = (): void => void this.open.delete(id ?? '');
    await connection.server.connect(transport);
    return { ...connection, transport, holder, openRequests: 0 };
  }

  private makeRoom({ id }: Caller): void {
    const own = [...this.open.values()].filter(({ holder }) => holder.caller.id === id);
    if (own.length < MAX_SESSIONS_EACH) return;
    void (own.find(({ openRequests }) => openRequests === 0) ?? own[0])?.server.close();
  }
}

function refusal(status: 404 | 405, message: string): Response {
  const error = { code: status === 404 ? -32_001 : -32_000, message };
  return Response.json(
    { jsonrpc: '2.0', id: null, error },
    { status, headers: status === 405 ? { Allow: 'POST' } : {} },
  );
}
