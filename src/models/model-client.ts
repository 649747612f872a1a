import type { LanguageModelV3, LanguageModelV3CallOptions } from '@ai-sdk/provider';
import { systemClock } from '../process/clock.ts';
import type { Reported } from '../run/spend.ts';
import { maskText } from '../values/secrets.ts';
import type { ModelEntry } from '../workflow/llm/block.ts';
import { type Endpoint, endpointOf } from './endpoint.ts';
import { errorFromSdk, ModelError } from './errors.ts';
import { Exchange } from './exchange.ts';
import { OutgoingParts } from './outgoing-parts.ts';
import { post } from './post.ts';
import { buildPrompt } from './prompt.ts';
import { loadProtocol, type Protocol } from './protocols/protocol.ts';
import { readStream } from './read-stream.ts';
import { isReasoningShown, replyOf, reportedIn, withReasoningAhead } from './reply.ts';
import type { ModelContext, ModelReply, ModelRequest } from './request.ts';
import { logicalWaitsMs, type RetryContext, withRetries } from './retry.ts';
import { Turns } from './turns.ts';
import { WireCache } from './wire-cache.ts';

const MAX_ERROR_LENGTH = 2000;

export function labelOf({ provider, name }: ModelEntry): string {
  return `${provider}/${name}`;
}

/** One protocol's SDK client, with the cache of what it has sent. */
interface Client {
  readonly protocol: Protocol;
  readonly model: LanguageModelV3;
  readonly wire: WireCache;
}

/** Calls one model, retrying both HTTP requests and whole completions. */
export class ModelClient {
  private client: Client;
  /** Once the server has answered in this protocol, no later error triggers a fallback to an older one. */
  private hasAnswered = false;
  private readonly parts: OutgoingParts;
  private readonly turns: Turns;

  /** Throws a `ModelError` when the model lacks a key, a name or a usable URL. */
  static async open(choice: ModelEntry, context: ModelContext): Promise<ModelClient> {
    const endpoint = endpointOf(choice, context.variables);
    return new ModelClient(endpoint, await loadProtocol(endpoint.provider), context);
  }

  private constructor(
    private readonly endpoint: Endpoint,
    protocol: Protocol,
    private readonly context: ModelContext,
  ) {
    this.parts = new OutgoingParts(endpoint, (text) => context.mask(text));
    this.turns = new Turns(this.parts);
    this.client = this.clientFor(protocol);
  }

  private clientFor(protocol: Protocol): Client {
    const model = protocol.open(this.endpoint, Exchange.fetch, this.context.conversation);
    return { protocol, model, wire: new WireCache() };
  }

  /** Throws a `ModelError`, or the signal's reason once it aborts. */
  async complete(request: ModelRequest, signal: AbortSignal): Promise<ModelReply> {
    const onRetry = (fault: ModelError, waitMs: number): void =>
      this.context.report?.(
        `${labelOf(this.endpoint.choice)}: ${this.describeError(fault)}; trying again in ${waitMs / 1000} s`,
      );
    const retryContext = { clock: this.context.clock ?? systemClock, signal, onRetry };
    let hasShownText = false;
    const onText = (text: string): void => {
      hasShownText = true;
      request.onText?.(text);
    };
    const watched = { ...request, onText: request.onText && onText };
    // Text that has been shown cannot be taken back.
    const canRetry = (fault: ModelError): boolean => fault.kind === 'transient' && !hasShownText;
    try {
      return await withRetries(
        () => this.tryProtocols(watched, retryContext),
        { waitsMs: logicalWaitsMs, canRetry },
        retryContext,
      );
    } catch (error) {
      signal.throwIfAborted();
      throw error instanceof ModelError ? new ModelError(this.describeError(error), error.kind) : error;
    }
  }

  private async tryProtocols(request: ModelRequest, retryContext: RetryContext): Promise<ModelReply> {
    try {
      const reply = await this.tryOnce(request, retryContext);
      this.hasAnswered = true;
      return reply;
    } catch (error) {
      if (this.hasAnswered || !(error instanceof ModelError)) throw error;
      const older = this.client.protocol.fallback?.(this.endpoint, error);
      if (!older) throw error;
      this.context.report?.(
        `${labelOf(this.endpoint.choice)}: ${this.describeError(error)}; trying the server's older API`,
      );
      this.client = this.clientFor(older);
      return this.tryProtocols(request, retryContext);
    }
  }

  private async tryOnce(request: ModelRequest, retryContext: RetryContext): Promise<ModelReply> {
    const { endpoint, parts } = this;
    const { protocol, model, wire } = this.client;
    let hasStreamed = false;
    const onText =
      request.onText &&
      ((text: string): void => {
        hasStreamed = true;
        request.onText?.(text);
      });
    const { meter } = this.context;
    const source = labelOf(endpoint.choice);
    await meter?.admit(source);
    const { prompt: whole, tools } = buildPrompt(request, protocol.dialect, parts, this.turns);
    const { prompt, restore } = wire.abridge(whole);
    const beforeResend = async (): Promise<void> => {
      meter?.record(source, {});
      await meter?.admit(source);
    };
    const exchange = new Exchange(
      { baseUrl: endpoint.baseUrl, post: this.context.post ?? post, streams: !!onText, restore, beforeResend },
      retryContext,
    );
    const webSearch = request.webSearch && parts.cleanStrings(request.webSearch);
    const { options, searchTool } = await protocol.bind(endpoint, { ...request, webSearch });
    const call: LanguageModelV3CallOptions = {
      ...options,
      abortSignal: exchange.ticket,
      prompt,
      tools: searchTool ? [...tools, searchTool] : tools,
      toolChoice: tools.length > 0 ? { type: request.toolChoice ?? 'auto' } : undefined,
    };
    let used: Reported | undefined;
    let isRejected = false;
    try {
      const showsReasoning = isReasoningShown(endpoint, request);
      const generated = onText
        ? await readStream((await model.doStream(call)).stream, { onText, showsReasoning, exchange })
        : await model.doGenerate(call);
      used = reportedIn(generated);
      retryContext.signal.throwIfAborted();
      return replyOf(showsReasoning ? withReasoningAhead(generated) : generated, endpoint, request.messages);
    } catch (error) {
      const fault = errorFromSdk(error);
      isRejected = fault instanceof ModelError && fault.status !== undefined;
      throw fault;
    } finally {
      exchange.close();
      // A rejected request costs nothing. One that was aborted or broke midway is recorded, with unknown usage.
      if (used || hasStreamed || (exchange.mayHaveCost && !isRejected)) meter?.record(source, used ?? {});
    }
  }

  /** Masks and shortens an error. Providers may quote the key, which is not a run secret if it came from `env`. */
  private describeError({ message }: ModelError): string {
    const { key } = this.endpoint;
    const text = this.context.mask(key === '' ? message : maskText(message, new Map([['key', key]])));
    return text.length > MAX_ERROR_LENGTH ? `${text.slice(0, MAX_ERROR_LENGTH)}...` : text;
  }
}
