import type { MiddlewareHandler } from 'hono';
import type { ServerSettings } from '../../settings/server-settings.ts';
import { ApiError } from '../errors.ts';
import { API_PREFIX, type HttpContext, type HttpEnv } from '../route.ts';

/** A site whose own name resolves to this machine would otherwise count as the same origin (DNS rebinding). */
export function knownHostsOnly({ host, publicUrl, allowedHosts }: ServerSettings): MiddlewareHandler<HttpEnv> {
  const given = [
    'localhost',
    '127.0.0.1',
    '::1',
    host,
    ...allowedHosts,
    ...(publicUrl ? [new URL(publicUrl).host] : []),
  ];
  const known = new Set(given.map(hostName));
  return async (c, next): Promise<void> => {
    const name = hostName(c.req.header('Host') ?? '');
    const ownAddress = hostName(c.env.incoming.socket.localAddress?.replace(/^::ffff:/, '') ?? '');
    if (!name || !(known.has(name) || name === ownAddress)) {
      throw new ApiError(403, 'forbidden', 'unknown Host; set public_url or allowed_hosts to serve this name');
    }
    await next();
  };
}

/** Without its port, which a tunnel or a container may change. */
function hostName(host: string): string | undefined {
  const url = `http://${/^[^[].*:.*:|^::/.test(host) ? `[${host}]` : host}`;
  return URL.canParse(url) && !/[@/\\?#]/.test(host) ? new URL(url).hostname : undefined;
}

export function ownOriginsOnly({ publicUrl, allowedOrigins, basePath }: ServerSettings): MiddlewareHandler<HttpEnv> {
  const listed = [...allowedOrigins, ...(publicUrl ? [publicUrl] : [])].filter((url) => URL.canParse(url));
  const allowed = new Set(listed.map((url) => new URL(url).origin).filter((origin) => origin !== 'null'));
  return async (c, next): Promise<Response | undefined> => {
    const origin = c.req.header('Origin');
    const isListed = origin !== undefined && allowed.has(origin);
    if (!isListed && isForeign(c, c.req.path.startsWith(basePath + API_PREFIX))) {
      throw new ApiError(403, 'forbidden', 'cross-origin request denied');
    }
    if (isListed) {
      c.header('Access-Control-Allow-Origin', origin);
      c.header('Vary', 'Origin');
      if (c.req.method === 'OPTIONS') return preflight(c);
    }
    await next();
    return undefined;
  };
}

/** A link, image or script sends no `Origin`. Such a request may open a page, but not call the API. */
function isForeign(c: HttpContext, isApi: boolean): boolean {
  const origin = c.req.header('Origin');
  if (origin !== undefined) return origin.replace(/^https?:\/\//, '') !== c.req.header('Host')?.toLowerCase();
  return isApi && ['cross-site', 'same-site'].includes(c.req.header('Sec-Fetch-Site') ?? '');
}

function preflight(c: HttpContext): Response {
  return c.body(null, 204, {
    'Access-Control-Allow-Methods': 'GET, POST, PUT, PATCH, DELETE',
    'Access-Control-Allow-Headers': c.req.header('Access-Control-Request-Headers') ?? '',
    'Access-Control-Max-Age': '600',
  });
}
