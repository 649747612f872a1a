import { unescape as percentDecode } from 'node:querystring';
import { messageOf } from '../values/failure.ts';
import { faultOfStatus, isRetriedByTransport, ModelFault } from './fault.ts';
import type { Incoming, Outgoing, Post } from './post.ts';
import { type Pacer, parseRetryAfter, transportWaitsMs, withRetries } from './retry.ts';

/** The base URL that the SDK is given, so that it neither rewrites the real one nor quotes it. It is never contacted. */
export const SDK_BASE_URL = 'https://model.invalid';

const TIMEOUT_MS = 300_000;
const MIB = 1024 * 1024;
const MAX_ERROR_BYTES = 64 * 1024;
const MAX_REDIRECTS = 5;
/** Gemini may ask for a reply to be continued in a further request, and its client would oblige for ever. */
const MAX_CONTINUATIONS = 16;
/** Made once, since the default reason costs a stack trace. */
const RELEASED = new Error('the reply is no longer wanted');

interface Target {
  readonly baseUrl: string;
  readonly post: Post;
  readonly streams: boolean;
  /** The bytes to send for the body that the SDK wrote. */
  restore(body: string): Uint8Array;
}

const byTicket = new WeakMap<AbortSignal, Exchange>();

/** The HTTP under one try of a completion: transport retries, redirects, and the bounds on a reply's time and size. */
export class Exchange {
  /** An OpenAI-style stream reached its end marker. */
  sawDone = false;
  /** Given to the SDK as a call's signal, which it hands to `fetch`. It never aborts. */
  readonly ticket = new AbortController().signal;
  private requests = 0;
  private bytes = 0;
  private readonly maxMib: number;
  private release = (): void => {};

  constructor(
    private readonly target: Target,
    private readonly pacer: Pacer,
  ) {
    // A stream wraps every token in an event of a few hundred bytes.
    this.maxMib = target.streams ? 64 : 16;
    byTicket.set(this.ticket, this);
  }

  /** For an SDK client, which outlasts many exchanges. It sends only JSON text and reads only a success. */
  static fetch(input: string | URL | Request, init?: RequestInit): Promise<Response> {
    const exchange = init?.signal && byTicket.get(init.signal);
    if (!exchange) throw new Error('the SDK client made a request outside any call');
    return exchange.respond(input, init);
  }

  private async respond(input: string | URL | Request, init: RequestInit): Promise<Response> {
    this.requests += 1;
    if (this.requests > MAX_CONTINUATIONS)
      throw new ModelFault(`the reply was still unfinished after ${MAX_CONTINUATIONS} requests`);
    const url = new URL(this.target.baseUrl + String(input).slice(SDK_BASE_URL.length));
    const headers = { ...basicAuthorization(url), ...Object.fromEntries(new Headers(init.headers)) };
    const bytes = this.target.restore(String(init.body));
    const send = (): Promise<Incoming> => this.send(url, { headers, body: bytes, signal: this.open() });
    const canRetry = (fault: ModelFault): boolean => fault instanceof TransportFault;
    const { body } = await withRetries(send, { waitsMs: transportWaitsMs, canRetry }, this.pacer);
    return new Response(ReadableStream.from(this.bounded(body)));
  }

  /** Drops the connection if a reply is still arriving on it. */
  close(): void {
    this.release();
  }

  private open(): AbortSignal {
    this.release();
    const { clock, signal } = this.pacer;
    const controller = new AbortController();
    const abort = (): void => controller.abort(signal.reason);
    const cancelDeadline = clock.deadline(TIMEOUT_MS, () => controller.abort(new Error('timed out after 5 minutes')));
    signal.addEventListener('abort', abort);
    this.release = (): void => {
      cancelDeadline();
      signal.removeEventListener('abort', abort);
      controller.abort(RELEASED);
    };
    return controller.signal;
  }

  private async send(url: URL, outgoing: Outgoing, redirects = 0): Promise<Incoming> {
    const incoming = await this.target.post(url, outgoing).catch((error: unknown) => {
      throw new TransportFault(`request to ${url.origin} failed: ${describeNetworkError(error)}`, 'transient');
    });
    const { statusCode, headers } = incoming;
    if (statusCode < 300) return incoming;

    const body = await readStart(incoming.body);
    const location = headers.location?.toString();
    if (statusCode < 400 && location && URL.canParse(location, url.href)) {
      const next = new URL(location, url);
      // Another origin would be handed the key and the conversation.
      if (next.origin !== url.origin || ![307, 308].includes(statusCode) || redirects === MAX_REDIRECTS) {
        throw new ModelFault(
          `a redirect (status ${statusCode}) to ${next.origin}${next.pathname} was not followed: check base_url`,
        );
      }
      return this.send(next, outgoing, redirects + 1);
    }
    const fault = faultOfStatus(
      statusCode,
      body,
      parseRetryAfter(headers['retry-after']?.toString(), this.pacer.clock.now()),
    );
    throw isRetriedByTransport(statusCode) ? new TransportFault(fault.message, fault.kind, fault.retryAfterMs) : fault;
  }

  private async *bounded(body: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
    let tail = '';
    try {
      for await (const chunk of body) {
        this.bytes += chunk.length;
        if (this.bytes > this.maxMib * MIB) throw new ModelFault(`the reply is larger than ${this.maxMib} MiB`);
        yield chunk;
        // The SDK swallows the end marker, and would go on waiting for the server to hang up.
        tail = (tail + String.fromCharCode(...chunk.subarray(-32))).slice(-32);
        this.sawDone = /\ndata: ?\[DONE\]\s*$/.test(tail);
        if (this.sawDone) return;
      }
    } catch (error) {
      if (error instanceof ModelFault) throw error;
      throw new ModelFault(`the reply was interrupted: ${describeNetworkError(error)}`, 'transient');
    }
  }
}

class TransportFault extends ModelFault {}

/** The status says enough when the body of an error is endless or cut short. */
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
