import { Agent, type Dispatcher, EnvHttpProxyAgent, request } from 'undici';

export interface PostRequest {
  readonly headers: Readonly<Record<string, string>>;
  readonly body: Uint8Array;
  readonly signal: AbortSignal;
}

export interface PostResponse {
  readonly statusCode: number;
  readonly headers: Readonly<Record<string, string | string[] | undefined>>;
  readonly body: AsyncIterable<Uint8Array>;
}

/** One HTTP POST, with no redirect followed and no deadline of its own. */
export type HttpPost = (url: URL, outgoing: PostRequest) => Promise<PostResponse>;

let dispatchers: { readonly direct: Dispatcher; readonly proxied: Dispatcher } | undefined;

/** Goes through the engine's `HTTPS_PROXY` or `HTTP_PROXY`, except to this machine, which a proxy cannot reach. */
export function post(url: URL, outgoing: PostRequest): Promise<PostResponse> {
  dispatchers ??= { direct: new Agent(), proxied: new EnvHttpProxyAgent() };
  const isLoopback = /^(localhost|127(\.\d+){3}|\[::1\])$/.test(url.hostname);
  const dispatcher = isLoopback ? dispatchers.direct : dispatchers.proxied;
  return request(url, { ...outgoing, method: 'POST', dispatcher, headersTimeout: 0, bodyTimeout: 0 });
}
