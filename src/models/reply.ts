import type {
  LanguageModelV3FinishReason,
  LanguageModelV3GenerateResult,
  LanguageModelV3Usage,
  SharedV3ProviderMetadata,
} from '@ai-sdk/provider';
import type { Message, Thought, ToolCall, Usage } from '../director/transcript.ts';
import type { Reported } from '../run/spend.ts';
import { isObject, type Json, type JsonObject, withPlainEscapes } from '../values/json.ts';
import type { Endpoint } from './endpoint.ts';
import { ModelError } from './errors.ts';
import { claimId } from './outgoing-parts.ts';
import type { ModelReply, ModelRequest } from './request.ts';

export type Generated = Pick<LanguageModelV3GenerateResult, 'content' | 'finishReason' | 'usage' | 'response'>;

/** Converts the SDK's result into the next message of `history`. */
export function replyOf(
  { content, finishReason, usage, response }: Generated,
  endpoint: Endpoint,
  history: readonly Message[],
): ModelReply {
  if (finishReason.unified === 'error' || finishReason.raw === 'error') {
    throw new ModelError(`the reply ended with ${finishReason.raw ?? 'an error'}`, 'transient');
  }
  if (content.length === 0 && !hasEnded(finishReason)) throw new ModelError('the reply was empty', 'transient');

  const ids = callIdsOf(history);
  const calls: ToolCall[] = [];
  const thoughts: Thought[] = [];
  let text = '';
  let phase = {};
  for (const part of content) {
    const metadata = part.providerMetadata;
    if (part.type === 'text') {
      text += part.text;
      phase = pick('phase', 'phase', metadata);
    }
    if (part.type === 'reasoning') {
      thoughts.push({
        text: part.text,
        ...pick('signature', 'signature', metadata),
        ...pick('redacted', 'redactedData', metadata),
        ...pick('id', 'itemId', metadata),
        ...pick('encrypted', 'reasoningEncryptedContent', metadata),
      });
    }
    if (part.type === 'tool-call' && !part.providerExecuted) {
      const signature = pick('signature', 'thoughtSignature', metadata);
      // Normalise the escapes, because masking only recognises a secret in its usual spellings.
      const written = withPlainEscapes(part.input);
      calls.push({ id: claimId(part.toolCallId, ids), name: part.toolName, arguments: written, ...signature });
    }
  }
  const counts = usageOf(usage);
  const author = { provider: endpoint.provider, model: endpoint.choice.name, ...(counts && { usage: counts }) };
  const details = signedDetailsIn(response);
  // Providers ask for reasoning back only beside the calls that it led to.
  const replayed = calls.length > 0 && {
    ...(thoughts.length > 0 && { thoughts }),
    ...(details.length > 0 && { details }),
  };
  return {
    message: { role: 'assistant', text, calls, ...phase, ...author, ...replayed },
    cutOff: describeCutOff(finishReason),
  };
}

/** Whether the reply has a finish reason. The Responses API gives a raw one only when a reply is cut short. */
export function hasEnded({ unified, raw }: LanguageModelV3FinishReason): boolean {
  return raw !== undefined || (unified !== 'other' && unified !== 'error');
}

export function reportedIn({ usage }: Generated): Reported {
  const counts = usageOf(usage);
  if (!counts) return {};
  const tokens = { input: counts.promptTokens, output: counts.completionTokens, cached: counts.cachedTokens };
  const written = usage.inputTokens.cacheWrite;
  return { tokens: written ? { ...tokens, written } : tokens };
}

function callIdsOf(history: readonly Message[]): Set<string> {
  const ids = new Set<string>();
  for (const message of history) if (message.role === 'assistant') for (const call of message.calls) ids.add(call.id);
  return ids;
}

/** The SDK files metadata under the provider's name. */
function pick<Key extends string>(
  key: Key,
  sdkKey: string,
  metadata?: SharedV3ProviderMetadata,
): Partial<Record<Key, string>> {
  const value = Object.values(metadata ?? {})[0]?.[sdkKey];
  return typeof value === 'string' ? ({ [key]: value } as Record<Key, string>) : {};
}

/** Zero tokens means that the server left usage out, so it gives `undefined`. */
function usageOf({ inputTokens, outputTokens }: LanguageModelV3Usage): Usage | undefined {
  const promptTokens = inputTokens.total ?? 0;
  const completionTokens = outputTokens.total ?? 0;
  if (promptTokens + completionTokens === 0) return undefined;
  return {
    promptTokens,
    completionTokens,
    totalTokens: promptTokens + completionTokens,
    cachedTokens: inputTokens.cacheRead ?? 0,
  };
}

function describeCutOff({ unified, raw }: LanguageModelV3FinishReason): string | undefined {
  if (unified === 'length') return 'the reply was cut off by max_tokens or the context window';
  if (unified === 'content-filter') return `the reply was cut off or refused by the provider (${raw ?? 'refusal'})`;
  return raw === 'pause_turn' ? 'the reply was cut off when the provider paused its web search' : undefined;
}

/** OpenRouter passes Gemini's thought signatures among a reply's `reasoning_details`, which the SDK client ignores. */
function signedDetailsIn(response: LanguageModelV3GenerateResult['response']): JsonObject[] {
  const body = response?.body as { choices?: { message?: { reasoning_details?: Json } }[] } | undefined;
  const details = body?.choices?.[0]?.message?.reasoning_details;
  if (!Array.isArray(details)) return [];
  return details
    .filter(isObject)
    .filter(({ format, data, signature }) => format === 'google-gemini-v1' && (data || signature));
}

export const REASONING_GAP = '\n\n';

/** Whether reasoning is shown before the answer. Only Z.ai's is, and not when the answer has to be data. */
export function isReasoningShown({ provider }: Endpoint, { thinking, toolChoice }: ModelRequest): boolean {
  return provider === 'zai' && thinking?.enabled === true && toolChoice !== 'required';
}

export function withReasoningAhead(generated: Generated): Generated {
  const { content } = generated;
  if (content.some((part) => part.type === 'tool-call')) return generated;
  const gap = content.some((part) => part.type === 'text' && part.text !== '') ? REASONING_GAP : '';
  return {
    ...generated,
    content: content.map((part) => (part.type === 'reasoning' ? { type: 'text', text: part.text + gap } : part)),
  };
}
