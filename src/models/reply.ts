import type {
  LanguageModelV3FinishReason,
  LanguageModelV3GenerateResult,
  LanguageModelV3Usage,
  SharedV3ProviderMetadata,
} from '@ai-sdk/provider';
import type { Message, Thought, ToolCall, Usage } from '../agent/transcript.ts';
import type { Reported } from '../run/spend.ts';
import { withPlainEscapes } from '../values/json-text.ts';
import { claimId } from './call-ids.ts';
import type { Endpoint } from './endpoint.ts';
import { ModelFault } from './fault.ts';
import type { Reply } from './request.ts';
import { signedDetailsIn } from './signed-details.ts';

export type Generated = Pick<LanguageModelV3GenerateResult, 'content' | 'finishReason' | 'usage' | 'response'>;

/** Turns what the SDK read into the next message of `history`. */
export function replyOf(
  { content, finishReason, usage, response }: Generated,
  endpoint: Endpoint,
  history: readonly Message[],
): Reply {
  if (finishReason.unified === 'error' || finishReason.raw === 'error') {
    throw new ModelFault(`the reply ended with ${finishReason.raw ?? 'an error'}`, 'transient');
  }
  if (content.length === 0 && finishReason.raw === undefined) throw new ModelFault('the reply was empty', 'transient');

  const ids = callIdsOf(history);
  const calls: ToolCall[] = [];
  const thoughts: Thought[] = [];
  let text = '';
  for (const part of content) {
    const metadata = part.providerMetadata;
    if (part.type === 'text') text += part.text;
    if (part.type === 'reasoning') {
      thoughts.push({
        text: part.text,
        ...pick('signature', 'signature', metadata),
        ...pick('redacted', 'redactedData', metadata),
      });
    }
    if (part.type === 'tool-call' && !part.providerExecuted) {
      const signature = pick('signature', 'thoughtSignature', metadata);
      // Masking knows a secret only in its usual spellings.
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
  return { message: { role: 'assistant', text, calls, ...author, ...replayed }, cutOff: describeCutOff(finishReason) };
}

export function reportedIn({ usage }: Generated): Reported {
  const counts = usageOf(usage);
  if (!counts) return {};
  return { tokens: { input: counts.promptTokens, output: counts.completionTokens, cached: counts.cachedTokens } };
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

/** Some servers leave usage out, and no request is without tokens. */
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
  if (unified === 'content-filter') return `the reply was cut off or refused by the provider (${raw})`;
  return raw === 'pause_turn' ? 'the reply was cut off when the provider paused its web search' : undefined;
}
