import type { LanguageModelV3, LanguageModelV3CallOptions } from '@ai-sdk/provider';
import type { Reported } from '../run/spend.ts';
import { maskText } from '../values/secrets.ts';
import type { ModelEntry } from '../workflow/llm/block.ts';
import { systemClock } from './clock.ts';
import { type Endpoint, endpointOf } from './endpoint.ts';
import { Exchange } from './exchange.ts';
import { ModelFault } from './fault.ts';
import { OutgoingParts } from './outgoing-parts.ts';
import { post } from './post.ts';
import { buildPrompt } from './prompt.ts';
import { loadProtocol, type Protocol } from './protocols/protocol.ts';
import { readStream } from './read-stream.ts';
import { replyOf, reportedIn } from './reply.ts';
import type { ModelContext, ModelRequest, Reply } from './request.ts';
import { logicalWaitsMs, type Pacer, withRetries } from './retry.ts';
import { faultOfSdk } from './sdk-fault.ts';
import { isReasoningShown, withReasoningAhead } from './shown-reasoning.ts';
import { Turns } from './turns.ts';
import { WireCache } from './wire-cache.ts';

const MAX_FAULT_LENGTH = 2000;

export function labelOf({ provider, name }: ModelEntry): string {
  return `${provider}/${name}`;
}

/** One model, with both layers of retries. */
export class ModelClient {
  private readonly model: LanguageModelV3;
  private readonly parts: OutgoingParts;
  private readonly turns: Turns;
  private readonly wire = new WireCache();

  /** Throws a `ModelFault` when the model lacks a key, a name or a usable URL. */
  static async open(choice: ModelEntry, context: ModelContext): Promise<ModelClient> {
    const endpoint = endpointOf(choice, context.variables);
    return new ModelClient(endpoint, await loadProtocol(endpoint.provider), context);
  }

  private constructor(
    private readonly endpoint: Endpoint,
    private readonly protocol: Protocol,
    private readonly context: ModelContext,
  ) {
    this.parts = new OutgoingParts(endpoint, (text) => context.mask(text));
    this.turns = new Turns(this.parts);
    this.model = protocol.open(endpoint, Exchange.fetch);
  }

  /** Throws a `ModelFault`, or the signal's reason once it aborts. */
  async complete(request: ModelRequest, signal: AbortSignal): Promise<Reply> {
    const onRetry = (fault: ModelFault, waitMs: number): void =>
      this.context.report?.(
        `${labelOf(this.endpoint.choice)}: ${this.publish(fault)}; trying again in ${waitMs / 1000} s`,
      );
    const pacer = { clock: this.context.clock ?? systemClock, signal, onRetry };
    let hasShownText = false;
    const onText = (text: string): void => {
      hasShownText = true;
      request.onText?.(text);
    };
    const watched = { ...request, onText: request.onText && onText };
    // Text that has been shown cannot be taken back.
    const canRetry = (fault: ModelFault): boolean => fault.kind === 'transient' && !hasShownText;
    try {
      return await withRetries(() => this.tryOnce(watched, pacer), { waitsMs: logicalWaitsMs, canRetry }, pacer);
    } catch (error) {
      signal.throwIfAborted();
      throw error instanceof ModelFault ? new ModelFault(this.publish(error), error.kind) : error;
    }
  }

  private async tryOnce(request: ModelRequest, pacer: Pacer): Promise<Reply> {
    const { endpoint, protocol, parts, model } = this;
    let hasSpoken = false;
    const onText =
      request.onText &&
      ((text: string): void => {
        hasSpoken = true;
        request.onText?.(text);
      });
    const { meter } = this.context;
    const source = labelOf(endpoint.choice);
    await meter?.admit(source);
    const { prompt: whole, tools } = buildPrompt(request, protocol.dialect, parts, this.turns);
    const { prompt, restore } = this.wire.abridge(whole);
    const exchange = new Exchange(
      { baseUrl: endpoint.baseUrl, post: this.context.post ?? post, streams: !!onText, restore },
      pacer,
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
    try {
      const showsReasoning = isReasoningShown(endpoint, request);
      const generated = onText
        ? await readStream((await model.doStream(call)).stream, { onText, showsReasoning, exchange })
        : await model.doGenerate(call);
      used = reportedIn(generated);
      pacer.signal.throwIfAborted();
      return replyOf(showsReasoning ? withReasoningAhead(generated) : generated, endpoint, request.messages);
    } catch (error) {
      throw faultOfSdk(error);
    } finally {
      exchange.close();
      // A request that was turned down costs nothing. One that we broke off, or that broke off midway, may have cost anything.
      if (used || hasSpoken || pacer.signal.aborted) meter?.record(source, used ?? {});
    }
  }

  /** A provider may quote the key in an error, and a key bound through `env` is not among the run's secrets. */
  private publish({ message }: ModelFault): string {
    const { key } = this.endpoint;
    const text = this.context.mask(key === '' ? message : maskText(message, new Map([['key', key]])));
    return text.length > MAX_FAULT_LENGTH ? `${text.slice(0, MAX_FAULT_LENGTH)}...` : text;
  }
}
