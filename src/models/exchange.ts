import { unescape as percentDecode } from 'node:querystring';
import { messageOf } from '../values/failure.ts';
import { errorForStatus, isRetriedByTransport, ModelError } from './errors.ts';
import type { HttpPost, PostRequest, PostResponse } from './post.ts';
import { parseRetryAfter, type RetryContext, transportWaitsMs, withRetries } from './retry.ts';

/** A dummy base URL for the SDK, so that it neither rewrites nor logs the real one. It is never contacted. */
export const SDK_BASE_URL = 'https://model.invalid';

/** An idle timeout: a reply that keeps arriving may take as long as it needs. */
const MAX_SILENCE_MS = 300_000;
/** Error codes for a connection that broke after it was made, so the server may have received the request. */
const BROKEN_CONNECTION = ['UND_ERR_SOCKET', 'ECONNRESET'];
const MIB = 1024 * 1024;
const MAX_ERROR_BYTES = 64 * 1024;
const MAX_REDIRECTS = 5;
/** Gemini may ask for a reply to be continued in another request, and its SDK client would do so without limit. */
const MAX_CONTINUATIONS = 16;
/** Made once, since the default reason costs a stack trace. */
const RELEASED = new Error('the reply is no longer wanted');

interface ExchangeTarget {
  readonly baseUrl: string;
  readonly post: HttpPost;
  readonly streams: boolean;
  /** The bytes to send for the body that the SDK wrote. */
  restore(body: string): Uint8Array;
  /** Called before resending a request that got no answer, and so may have been billed. */
  beforeResend(): Promise<void>;
}

const byTicket = new WeakMap<AbortSignal, Exchange>();

/** The HTTP side of one try at a completion: transport retries, redirects, the idle timeout and the size limit. */
export class Exchange {
  /** Whether an OpenAI-style stream reached its `[DONE]` marker. */
  sawDone = false;
  /** Whether the latest request may be billed: it reached the server, and got no error status. */
  mayHaveCost = false;
  /** Identifies this exchange to `fetch`, which the SDK passes it to as the call's signal. It never aborts. */
  readonly ticket = new AbortController().signal;
  private requests = 0;
  private bytes = 0;
  private readonly maxMib: number;
  private release = (): void => {};
  private restartDeadline = (): void => {};

  constructor(
    private readonly target: ExchangeTarget,
    private readonly retryContext: RetryContext,
  ) {
    // A stream wraps every token in an event of a few hundred bytes.
    this.maxMib = target.streams ? 64 : 16;
    byTicket.set(this.ticket, this);
  }

  /** The `fetch` for SDK clients, which outlive exchanges. It routes each request to its exchange, by the signal. */
  static fetch(input: string | URL | Request, init?: RequestInit): Promise<Response> {
    const exchange = init?.signal && byTicket.get(init.signal);
    if (!exchange) throw new Error('the SDK client made a request outside any call');
    return exchange.respond(input, init);
  }

  private async respond(input: string | URL | Request, init: RequestInit): Promise<Response> {
    this.requests += 1;
    if (this.requests > MAX_CONTINUATIONS)
      throw new ModelError(`the reply was still unfinished after ${MAX_CONTINUATIONS} requests`);
    const url = new URL(this.target.baseUrl + String(input).slice(SDK_BASE_URL.length));
    const headers = { ...basicAuthorization(url), ...Object.fromEntries(new Headers(init.headers)) };
    const bytes = this.target.restore(String(init.body));
    let isResend = false;
    const send = async (): Promise<PostResponse> => {
      if (isResend && this.mayHaveCost) {
        this.mayHaveCost = false;
        await this.target.beforeResend();
      }
      isResend = true;
      return this.send(url, { headers, body: bytes, signal: this.open() });
    };
    const canRetry = (fault: ModelError): boolean => fault instanceof TransportError;
    const { body } = await withRetries(send, { waitsMs: transportWaitsMs, canRetry }, this.retryContext);
    return new Response(ReadableStream.from(this.bounded(body)));
  }

  /** Drops the connection if a reply is still arriving on it. */
  close(): void {
    this.release();
  }

  private open(): AbortSignal {
    this.release();
    const { clock, signal } = this.retryContext;
    const controller = new AbortController();
    const abort = (): void => controller.abort(signal.reason);
    const startDeadline = (): (() => void) =>
      clock.after(MAX_SILENCE_MS, () => controller.abort(new Error('timed out after 5 minutes of silence')));
    let cancelDeadline = startDeadline();
    this.restartDeadline = (): void => {
      cancelDeadline();
      if (!controller.signal.aborted) cancelDeadline = startDeadline();
    };
    signal.addEventListener('abort', abort);
    this.release = (): void => {
      cancelDeadline();
      signal.removeEventListener('abort', abort);
      controller.abort(RELEASED);
    };
    return controller.signal;
  }

  private async send(url: URL, outgoing: PostRequest, redirects = 0): Promise<PostResponse> {
    const incoming = await this.target.post(url, outgoing).catch((error: unknown) => {
      this.mayHaveCost =
        outgoing.signal.aborted || BROKEN_CONNECTION.includes((error as NodeJS.ErrnoException).code ?? '');
      throw new TransportError(`request to ${url.origin} failed: ${describeNetworkError(error)}`, 'transient');
    });
    const { statusCode, headers } = incoming;
    this.mayHaveCost = statusCode < 300;
    if (statusCode < 300) return incoming;

    const body = await readStart(incoming.body);
    const location = headers.location?.toString();
    if (statusCode < 400 && location && URL.canParse(location, url.href)) {
      const next = new URL(location, url);
      // Another origin would be handed the key and the conversation.
      if (next.origin !== url.origin || ![307, 308].includes(statusCode) || redirects === MAX_REDIRECTS) {
        throw new ModelError(
          `a redirect (status ${statusCode}) to ${next.origin}${next.pathname} was not followed: check base_url`,
        );
      }
      return this.send(next, outgoing, redirects + 1);
    }
    const fault = errorForStatus(
      statusCode,
      body,
      parseRetryAfter(headers['retry-after']?.toString(), this.retryContext.clock.now()),
    );
    throw isRetriedByTransport(statusCode)
      ? new TransportError(fault.message, fault.kind, fault.retryAfterMs, statusCode)
      : fault;
  }

  private async *bounded(body: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
    let tail = '';
    try {
      for await (const chunk of body) {
        this.restartDeadline();
        this.bytes += chunk.length;
        if (this.bytes > this.maxMib * MIB) throw new ModelError(`the reply is larger than ${this.maxMib} MiB`);
        yield chunk;
        // The SDK swallows the end marker, and would go on waiting for the server to hang up.
        tail = (tail + String.fromCharCode(...chunk.subarray(-32))).slice(-32);
        this.sawDone = /\ndata: ?\[DONE\]\s*$/.test(tail);
        if (this.sawDone) return;
      }
    } catch (error) {
      if (error instanceof ModelError) throw error;
      throw new ModelError(`the reply was interrupted: ${describeNetworkError(error)}`, 'transient');
    }
  }
}

class TransportError extends ModelError {}

/** Reads the start of an error's body. A failed read is ignored, since the status says enough. */
async function readStart(body: AsyncIterable<Uint8Array>): Promise<string> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  try {
    for await (const chunk of body) {
      chunks.push(chunk);
      size += chunk.length;
      if (size >= MAX_ERROR_BYTES) break;
    }
  } catch {}
  return Buffer.concat(chunks).toString();
}

function basicAuthorization({ username, password }: URL): Record<string, string> {
  if (username === '' && password === '') return {};
  return { authorization: `Basic ${Buffer.from(percentDecode(`${username}:${password}`)).toString('base64')}` };
}

/** A host with several addresses fails with one error for each, and no message of its own. */
function describeNetworkError(error: unknown): string {
  return error instanceof AggregateError ? error.errors.map(messageOf).join('; ') : messageOf(error);
}
