import type { FormData } from 'undici';
import { Failure } from '../../values/failure.ts';
import { takeCredentials } from './url.ts';

export interface HttpRequest {
  readonly method: string;
  readonly url: URL;
  readonly headers: readonly [string, string][];
  readonly body?: string | FormData;
}

/** Any other header, such as `X-Api-Key`, may be a credential. */
const HARMLESS_HEADER = /^(accept(-.*)?|content-(type|encoding|language)|user-agent|range|cache-control|if-.*)$/i;

/** The request as it is sent: with default headers, and with its URL's credentials as basic authentication. */
export function firstHop(request: HttpRequest): HttpRequest {
  const url = new URL(request.url);
  const credentials = takeCredentials(url);
  const body = request.body || undefined;
  // A multipart body brings its own type, which names its boundary.
  const given = request.headers.filter(([name]) => typeof body !== 'object' || !/^content-type$/i.test(name));
  const defaults: [string, string][] = [['user-agent', 'reprise']];
  if (typeof body === 'string') defaults.push(['content-type', 'text/plain; charset=utf-8']);
  if (credentials) {
    const pair = Buffer.from(`${credentials.username}:${credentials.password}`).toString('base64');
    defaults.push(['authorization', `Basic ${pair}`]);
  }
  const missing = defaults.filter(([name]) => !given.some(([other]) => other.toLowerCase() === name));
  return { method: request.method.trim().toUpperCase(), url, headers: [...given, ...missing], body };
}

/** The request that a redirect asks for, or nothing when the response is no redirect that can be followed. */
export function nextHop(
  request: HttpRequest,
  { status, location }: { status: number; location?: string },
  holdsSecret: (text: string) => boolean,
): HttpRequest | undefined {
  if (![301, 302, 303, 307, 308].includes(status) || !location || !URL.canParse(location, request.url.href)) {
    return undefined;
  }
  const url = new URL(location, request.url);
  if (url.protocol !== 'http:' && url.protocol !== 'https:') return undefined;
  takeCredentials(url);
  const repeats = status >= 307;
  const body = repeats ? request.body : undefined;
  const isTrusted = url.origin === request.url.origin || isUpgrade(request.url, url);
  const texts = typeof body === 'object' ? [...body.values()] : [body];
  if (!isTrusted && texts.some((text) => typeof text === 'string' && holdsSecret(text))) {
    throw new Failure(`refusing to follow a redirect to ${url.origin} with a body that holds a secret`);
  }
  const headers = request.headers.filter(
    ([name]) => (isTrusted || HARMLESS_HEADER.test(name)) && (repeats || !/^content-/i.test(name)),
  );
  return { method: repeats || request.method === 'HEAD' ? request.method : 'GET', url, headers, body };
}

function isUpgrade(from: URL, to: URL): boolean {
  return to.protocol === 'https:' && to.hostname === from.hostname && !from.port && !to.port;
}
