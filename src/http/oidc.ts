import type { Hono } from 'hono';
import { deleteCookie, getCookie, setCookie } from 'hono/cookie';
import type { CookieOptions } from 'hono/utils/cookie';
import type { AuthStatus } from '../api/schemas/access.ts';
import { isCockpitPage } from '../services/access/keys.ts';
import { logInWithClaims } from '../services/access/oidc/accounts.ts';
import { logError } from '../services/runs/background.ts';
import { loadOidcSettings, type OidcSettings } from '../settings/oidc-settings.ts';
import { serverUrl } from '../settings/server-settings.ts';
import { Refusal } from '../values/failure.ts';
import { setSessionCookie } from './guards/cookie.ts';
import type { Api, HttpContext, HttpEnv } from './route.ts';

const LOGIN = '/oidc-login';
const CALLBACK = '/oidc-callback';

/** A login under way is kept in the browser, so that any server can finish it. Each has its own cookie, for tabs. */
const PENDING_COOKIE = 'reprise_oidc_';
const PENDING_SECONDS = 15 * 60;
/** The reason is not put in the URL, where anybody could write one for Cockpit to show. */
const REFUSAL_COOKIE = 'reprise_refusal';
/** A cookie holds 4096 bytes. */
const MAX_ENCODED_PAGE = 3000;

export function mountOidc(app: Hono<HttpEnv>, api: Api): void {
  const { oidc, settings } = api;
  if (!oidc) return;
  app.get(settings.basePath + LOGIN, (c) => {
    const page = pageOrHome(c.req.query('page'));
    return begin(api, oidc, c, page).catch((error) => turnAway(api, c, error, page));
  });
  app.get(settings.basePath + CALLBACK, (c) => {
    const pending = takePending(api, c);
    return finish(api, oidc, c, pending).catch((error) => turnAway(api, c, error, pending?.page ?? '/'));
  });
}

/** What the sign-in page shows: the button, and once, why this browser's last try failed. */
export function oidcStatus(api: Api, c: HttpContext): AuthStatus['oidc'] {
  if (!api.oidc) return undefined;
  const refusal = getCookie(c, REFUSAL_COOKIE);
  if (refusal) deleteCookie(c, REFUSAL_COOKIE, cookieOptions(api));
  return { label: api.oidc.buttonLabel, url: serverUrl(api.settings) + LOGIN, refusal };
}

interface Pending {
  readonly state: string;
  readonly nonce: string;
  readonly verifier: string;
  readonly page: string;
}

async function begin(api: Api, oidc: OidcSettings, c: HttpContext, page: string): Promise<Response> {
  const { beginLogin } = await import('../services/access/oidc/provider.ts');
  const { url, challenge } = await beginLogin(oidc, api.engine.host.variables, serverUrl(api.settings) + CALLBACK);
  const { state, nonce, verifier } = challenge;
  const options = { ...cookieOptions(api, CALLBACK), maxAge: PENDING_SECONDS };
  setCookie(c, PENDING_COOKIE + state, [nonce, verifier, page].join(' '), options);
  return c.redirect(url.href);
}

function takePending(api: Api, c: HttpContext): Pending | undefined {
  const state = c.req.query('state') ?? '';
  const kept = /^[\w-]+$/.test(state) ? getCookie(c, PENDING_COOKIE + state) : undefined;
  const [nonce, verifier, page] = kept?.split(' ') ?? [];
  if (!nonce || !verifier) return undefined;
  deleteCookie(c, PENDING_COOKIE + state, cookieOptions(api, CALLBACK));
  return { state, nonce, verifier, page: pageOrHome(page) };
}

async function finish(api: Api, oidc: OidcSettings, c: HttpContext, pending?: Pending): Promise<Response> {
  if (!pending) throw new Refusal('invalid', 'this sign-in has expired, or began in another browser; try again');
  const { engine, settings } = api;
  const { finishLogin } = await import('../services/access/oidc/provider.ts');
  const home = serverUrl(settings);
  // Behind a proxy, the request's own URL is not the one that the provider knows.
  const callback = new URL(home + CALLBACK + new URL(c.req.url).search);
  const claims = await finishLogin(oidc, engine.host.variables, callback, pending);
  // Read anew, so that taking somebody off a list needs no restart.
  const rules = loadOidcSettings(engine.host)?.rules;
  if (!rules) throw new Refusal('forbidden', 'single sign-on has been turned off');
  setSessionCookie(api, c, await logInWithClaims(engine, claims, rules, settings.sessionMs), cookieOptions(api).secure);
  return c.redirect(new URL(home + pending.page).href);
}

function turnAway(api: Api, c: HttpContext, error: unknown, page: string): Response {
  logError(api.engine, error, 'a single sign-on failed');
  const reason = error instanceof Refusal ? error.message : "it is unavailable; the cause is in the server's log";
  setCookie(c, REFUSAL_COOKIE, reason, { ...cookieOptions(api), maxAge: 60 });
  return c.redirect(`${serverUrl(api.settings)}/login?${new URLSearchParams({ page })}`);
}

function pageOrHome(page = ''): string {
  return isCockpitPage(page) && encodeURIComponent(page).length <= MAX_ENCODED_PAGE ? page : '/';
}

/** `Lax`, because the browser comes back from the provider's site. */
function cookieOptions({ settings }: Api, path = ''): CookieOptions {
  const secure = serverUrl(settings).startsWith('https:');
  return { httpOnly: true, sameSite: 'Lax', secure, path: settings.basePath + path || '/' };
}
