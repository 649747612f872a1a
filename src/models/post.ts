import { Agent, type Dispatcher, EnvHttpProxyAgent, request } from 'undici';

export interface Outgoing {
  readonly headers: Readonly<Record<string, string>>;
  readonly body: Uint8Array;
  readonly signal: AbortSignal;
}

export interface Incoming {
  readonly statusCode: number;
  readonly headers: Readonly<Record<string, string | string[] | undefined>>;
  readonly body: AsyncIterable<Uint8Array>;
}

/** One HTTP POST, with no redirect followed and no deadline of its own. */
export type Post = (url: URL, outgoing: Outgoing) => Promise<Incoming>;

let dispatchers: { readonly direct: Dispatcher; readonly proxied: Dispatcher } | undefined;

/** Goes through the engine's `HTTPS_PROXY` or `HTTP_PROXY`, except to this machine, which a proxy cannot reach. */
export function post(url: URL, outgoing: Outgoing): Promise<Incoming> {
  dispatchers ??= { direct: new Agent(), proxied: new EnvHttpProxyAgent() };
  const isLoopback = /^(localhost|127(\.\d+){3}|\[::1\])$/.test(url.hostname);
  const dispatcher = isLoopback ? dispatchers.direct : dispatchers.proxied;
  return request(url, { ...outgoing, method: 'POST', dispatcher, headersTimeout: 0, bodyTimeout: 0 });
}
