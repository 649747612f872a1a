import { pipeline } from 'node:stream';
import { constants, createGunzip } from 'node:zlib';
import { type Dispatcher, request as send } from 'undici';
import { Failure, hasCode, messageOf } from '../../values/failure.ts';
import type { Attempt } from '../action.ts';
import { sleep } from '../sleep.ts';
import { dispatcherFor } from './dispatcher.ts';
import { firstHop, type HttpRequest, nextHop } from './hop.ts';

const MAX_REDIRECTS = 10;

export interface HttpResponse {
  readonly status: number;
  readonly statusText: string;
  /** Names are capitalised, as in `Content-Type`. */
  readonly headers: readonly [string, string[]][];
  readonly body: AsyncIterable<Uint8Array>;
}

interface ExchangeOptions {
  /** For all redirects and the body together. 0 is none. */
  readonly timeoutMs: number;
  readonly skipsTlsCheck?: boolean;
  readonly traces?: boolean;
}

/** A request that got no complete response, and may succeed later. The message names only the URL's origin. */
export class RequestFailure extends Failure {
  constructor(
    url: URL,
    /** A short description that holds no part of the URL. */
    readonly kind: string,
    detail = kind,
  ) {
    super(`http request to ${url.origin} failed: ${detail}`);
  }
}

/** Sends a request, follows its redirects, and passes the final response to `use`. Then closes every connection. */
export async function exchange<T>(
  request: HttpRequest,
  { timeoutMs, skipsTlsCheck = false, traces }: ExchangeOptions,
  attempt: Attempt,
  use: (reply: HttpResponse) => Promise<T>,
): Promise<T> {
  let hop = firstHop(request);
  const controller = new AbortController();
  const { signal } = controller;
  let dispatcher: Dispatcher | undefined;
  const abort = (): void => {
    controller.abort();
    // The signal alone does not end a request that is still connecting.
    dispatcher?.destroy().catch(() => {});
  };
  attempt.signal.throwIfAborted();
  attempt.signal.addEventListener('abort', abort);
  if (timeoutMs > 0) sleep(timeoutMs, signal).then(abort, abort);

  function fail(error: unknown): never {
    attempt.signal.throwIfAborted();
    if (signal.aborted) throw new RequestFailure(hop.url, 'timeout', `timeout after ${timeoutMs / 1000}s`);
    throw failureOf(error, hop.url);
  }

  try {
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      const { method, url, body } = hop;
      if (traces) attempt.stderr(`> ${method} ${url.origin}${url.pathname} (${hop.headers.map(([name]) => name)})\n`);
      // Header values go out byte for byte, so text has to be UTF-8 already.
      const headers = hop.headers.flatMap(([name, value]) => [name, Buffer.from(value).toString('latin1')]);
      dispatcher = dispatcherFor(url, attempt.hostVariables, skipsTlsCheck);
      const response = await send(url, { method, headers, body, dispatcher, signal }).catch(fail);
      response.body.on('error', () => {});
      if (traces) attempt.stderr(`< ${response.statusCode} ${response.statusText}\n`);
      const redirect = { status: response.statusCode, location: [response.headers.location].flat()[0] };
      const next = nextHop(hop, redirect, (text) => attempt.mask(text) !== text);
      if (!next) return await use(replyOf(response, fail));
      response.body.destroy();
      await dispatcher.destroy();
      hop = next;
    }
    throw new RequestFailure(hop.url, `stopped after ${MAX_REDIRECTS} redirects`);
  } finally {
    attempt.signal.removeEventListener('abort', abort);
    abort();
  }
}

function replyOf(response: Dispatcher.ResponseData, fail: (error: unknown) => never): HttpResponse {
  async function* body(): AsyncGenerator<Uint8Array> {
    try {
      const isGzipped = response.headers['content-encoding'] === 'gzip';
      // Flushing lets the empty body of a HEAD or a 304 through.
      const gunzip = isGzipped && createGunzip({ finishFlush: constants.Z_SYNC_FLUSH });
      yield* gunzip ? pipeline(response.body, gunzip, () => {}) : response.body;
    } catch (error) {
      fail(error);
    }
  }
  const headers = Object.entries(response.headers).map(([name, values = []]): [string, string[]] => [
    name.replace(/(^|-)[a-z]/g, (start) => start.toUpperCase()),
    [values].flat(),
  ]);
  return { status: response.statusCode, statusText: response.statusText, headers, body: body() };
}

function failureOf(error: unknown, url: URL): Failure {
  if (hasCode(error, 'UND_ERR_INVALID_ARG', 'UND_ERR_NOT_SUPPORTED')) {
    return new Failure(`cannot send the http request: ${messageOf(error)}`);
  }
  if (hasCode(error, 'ECONNREFUSED')) return new RequestFailure(url, 'connection refused');
  const code = error instanceof Error && 'code' in error ? String(error.code) : 'no answer';
  return new RequestFailure(url, `request failed (${code})`, messageOf(error) || code);
}
