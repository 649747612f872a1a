import type {
  LanguageModelV3Content,
  LanguageModelV3Reasoning,
  LanguageModelV3StreamPart,
  SharedV3ProviderMetadata,
} from '@ai-sdk/provider';
import { ModelError } from './errors.ts';
import { type Generated, hasEnded, REASONING_GAP } from './reply.ts';

interface StreamListener {
  onText(text: string): void;
  readonly showsReasoning: boolean;
  /** Some servers end a whole reply with `[DONE]` and no finish reason. */
  readonly exchange: { readonly sawDone: boolean };
}

/** Collects a streamed reply. It throws what the SDK reports, and when the stream stops before the reply's end. */
export async function readStream(
  stream: ReadableStream<LanguageModelV3StreamPart>,
  listener: StreamListener,
): Promise<Generated> {
  const content: LanguageModelV3Content[] = [];
  const thoughts = new Map<string, LanguageModelV3Reasoning>();
  let text = '';
  let textMetadata: SharedV3ProviderMetadata | undefined;
  /** The first half of a character that a server has split between two events. */
  let half = '';
  for await (const part of stream) {
    if (part.type === 'text-delta' && part.delta !== '') {
      if (text === '' && thoughts.size > 0 && listener.showsReasoning) listener.onText(REASONING_GAP);
      text += part.delta;
      const piece = half + part.delta;
      half = /[\uD800-\uDBFF]$/.exec(piece)?.[0] ?? '';
      if (piece !== half) listener.onText(piece.slice(0, piece.length - half.length));
    } else if (part.type === 'reasoning-start' || part.type === 'reasoning-delta') {
      const delta = part.type === 'reasoning-delta' ? part.delta : '';
      const earlier = thoughts.get(part.id);
      const providerMetadata = part.providerMetadata ?? earlier?.providerMetadata;
      thoughts.set(part.id, { type: 'reasoning', text: (earlier?.text ?? '') + delta, providerMetadata });
      if (delta !== '' && listener.showsReasoning) listener.onText(delta);
    } else if (part.type === 'text-end') {
      textMetadata = part.providerMetadata;
    } else if (part.type === 'tool-call') {
      content.push(part);
    } else if (part.type === 'error' && !lacksFinishReason(part.error)) {
      throw part.error;
    } else if (part.type === 'finish' && (hasEnded(part.finishReason) || listener.exchange.sawDone)) {
      const finishReason = hasEnded(part.finishReason)
        ? part.finishReason
        : ({ unified: 'stop', raw: 'stop' } as const);
      const answer = { type: 'text', text, providerMetadata: textMetadata } as const;
      return { content: [...thoughts.values(), answer, ...content], finishReason, usage: part.usage };
    }
  }
  throw new ModelError('the stream ended before the reply was complete', 'transient');
}

function lacksFinishReason(error: unknown): boolean {
  return error instanceof Error && error.message.includes('ended without a finish reason');
}
