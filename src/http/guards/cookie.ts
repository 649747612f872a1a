import { deleteCookie, getCookie, setCookie } from 'hono/cookie';
import { hashOf } from '../../runtime/host/ids.ts';
import type { Login } from '../../services/access/logins.ts';
import type { Api, HttpContext } from '../route.ts';

/** The longest that browsers accept. */
const MAX_SECONDS = 400 * 86_400;

/**
 * Cookies ignore ports, so the servers of two homes on one machine need different names. Those that share a store and
 * an address need the same one.
 */
function nameOf({ engine, settings }: Api): string {
  const owner = (engine.cluster && settings.publicUrl) || engine.host.settings.paths.data;
  return `reprise_${hashOf(owner).slice(0, 8)}`;
}

export function sessionCookie(api: Api, c: HttpContext): string | undefined {
  return getCookie(c, nameOf(api));
}

export function setSessionCookie(api: Api, c: HttpContext, { token, expiresAt }: Login, isHttps = false): void {
  setCookie(c, nameOf(api), token, {
    httpOnly: true,
    sameSite: 'Strict',
    // Behind a proxy that ends TLS, only the page's origin shows that the browser uses it.
    secure: isHttps || api.settings.tls.certFile !== undefined || c.req.header('Origin')?.startsWith('https:'),
    path: api.settings.basePath || '/',
    maxAge: Math.min(MAX_SECONDS, Math.ceil((expiresAt - Date.now()) / 1000)),
  });
}

export function clearSessionCookie(api: Api, c: HttpContext): void {
  deleteCookie(c, nameOf(api), { path: api.settings.basePath || '/' });
}
