import { isLoopbackHost } from '../actions/request/url.ts';
import { Failure, messageOf } from '../values/failure.ts';
import type { Variables } from '../values/scope.ts';
import { checkUrl, type NetworkPolicy, publicLookup } from './address-guard.ts';
import type { SendContext } from './channel-type.ts';

interface JsonRequest {
  readonly url: string;
  readonly body: string;
  readonly headers?: Readonly<Record<string, string>>;
}

/** The receiver answered with `Retry-After`. */
export class Throttled extends Failure {
  constructor(
    message: string,
    readonly waitMs: number,
  ) {
    super(message);
  }
}

interface HttpReply {
  readonly status: number;
  readonly headers: Record<string, string | string[] | undefined>;
  readonly text: string;
}

const MAX_REDIRECTS = 3;
const REPLY_BYTES = 4096;

/** Returns once the receiver has accepted the body. */
export async function postJson(posting: JsonRequest, policy: NetworkPolicy, sending: SendContext): Promise<void> {
  let url = checkUrl(posting.url, policy);
  let { headers } = posting;
  for (let redirects = 0; ; redirects += 1) {
    const reply = await postOnce(url, { ...posting, headers }, policy, sending);
    if (reply.status >= 200 && reply.status < 300) return;
    const { location } = reply.headers;
    // The other redirects turn a POST into a GET, whose success would say nothing of the message.
    const keepsBody = reply.status === 307 || reply.status === 308;
    if (!keepsBody || typeof location !== 'string' || redirects === MAX_REDIRECTS) throw refusal(url, reply);
    const next = checkUrl(new URL(location, url).href, policy);
    if (next.origin !== url.origin) headers = {};
    url = next;
  }
}

async function postOnce(
  url: URL,
  posting: JsonRequest,
  policy: NetworkPolicy,
  { host, signal }: SendContext,
): Promise<HttpReply> {
  const { directDispatcher, proxyingDispatcher } = await import('../actions/request/dispatcher.ts');
  const lookup = policy.allowPrivateNetwork ? undefined : publicLookup;
  const isProxied = hasProxy(host) && !isLoopbackHost(url.hostname);
  if (isProxied && lookup) await checkForProxy(url.hostname);
  const dispatcher = isProxied ? proxyingDispatcher(host, false, lookup) : directDispatcher(lookup);
  const headers = { 'content-type': 'application/json', 'user-agent': 'Reprise', ...login(url), ...posting.headers };
  try {
    const response = await dispatcher.request({
      origin: url.origin,
      path: url.pathname + url.search,
      method: 'POST',
      body: posting.body,
      headers,
      signal,
    });
    const isRefused = response.statusCode >= 300;
    let text = '';
    response.body.on('error', () => {});
    for await (const chunk of isRefused ? response.body.setEncoding('utf8') : []) {
      text += chunk;
      if (text.length > REPLY_BYTES) break;
    }
    return { status: response.statusCode, headers: response.headers, text };
  } catch (error) {
    if (error instanceof Failure) throw error;
    const [cause] = error instanceof AggregateError ? error.errors : [error];
    throw new Failure(`cannot reach ${url.host}: ${messageOf(cause)}`);
  } finally {
    await dispatcher.destroy();
  }
}

function hasProxy(host: Variables): boolean {
  return ['HTTP_PROXY', 'HTTPS_PROXY', 'http_proxy', 'https_proxy'].some((name) => host.get(name));
}

/** A proxy resolves the name itself, so check it first. A name that does not resolve here is left to the proxy. */
function checkForProxy(hostname: string): Promise<void> {
  return new Promise((resolve, reject) => {
    publicLookup(hostname, {}, (error) => (error instanceof Failure ? reject(error) : resolve()));
  });
}

function login({ username, password }: URL): Record<string, string> {
  const pair = `${decodeURIComponent(username)}:${decodeURIComponent(password)}`;
  return username || password ? { authorization: `Basic ${Buffer.from(pair).toString('base64')}` } : {};
}

function refusal(url: URL, { status, headers, text }: HttpReply): Failure {
  const message = `${url.host} answered HTTP ${status}${text.trim() && `: ${text.trim()}`}`;
  const seconds = Number(headers['retry-after']);
  return seconds > 0 ? new Throttled(message, seconds * 1000) : new Failure(message);
}
