import type { OpenAPIHono } from '@hono/zod-openapi';
import type { McpEndpoint } from '../mcp/transports/http.ts';
import { type Caller, READ } from '../services/access/roles.ts';
import { messageOf, Refusal } from '../values/failure.ts';
import { ApiError } from './errors.ts';
import { authorise } from './guards/caller.ts';
import { limitBody, MOST_BODY_BYTES } from './mount.ts';
import type { Api, HttpContext, HttpEnv } from './route.ts';

const RECHECK_MS = 2000;
const PARSE_ERROR = -32_700;

/** The SDK loads with the first request that has a credential. */
export function mountMcp(app: OpenAPIHono<HttpEnv>, api: Api): void {
  let endpoint: Promise<McpEndpoint> | undefined;
  app.all(`${api.settings.basePath}/mcp`, async (c) => {
    const ended = new Promise((resolve) => c.env.outgoing.once('close', resolve));
    const caller = await callerOf(api, c);
    const { url, method, headers } = c.req.raw;
    let parsedBody: unknown;
    if (method === 'POST') {
      await limitBody(c, MOST_BODY_BYTES);
      try {
        parsedBody = JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(await c.req.arrayBuffer()));
      } catch (error) {
        const message = `Parse error: ${messageOf(error)}`;
        return c.json({ jsonrpc: '2.0', id: null, error: { code: PARSE_ERROR, message } }, 400);
      }
    }
    endpoint ??= import('../mcp/transports/http.ts').then((mcp) => new mcp.McpEndpoint(api.engine, api.settings));
    const response = await (await endpoint).answer({
      request: new Request(url, { method, headers }),
      parsedBody,
      caller,
      ended,
    });
    if (response.headers.get('Content-Type') === 'text/event-stream') {
      // End the response once its credential is revoked.
      const timer = setInterval(() => callerOf(api, c).catch(() => c.env.outgoing.destroy()), RECHECK_MS);
      void ended.then(() => clearInterval(timer));
    }
    c.header('Access-Control-Expose-Headers', 'Mcp-Session-Id');
    return c.newResponse(response.body, response);
  });
}

/** As for the API, but with the codes that MCP clients know. */
async function callerOf(api: Api, c: HttpContext): Promise<Caller> {
  try {
    return await authorise(api, c, READ, 'mcp');
  } catch (error) {
    if (error instanceof ApiError && error.status === 401) throw new ApiError(401, 'unauthenticated', error.message);
    if (error instanceof Refusal && error.kind === 'forbidden') {
      throw new ApiError(403, 'invalid_api_key_surface', error.message);
    }
    throw error;
  }
}
