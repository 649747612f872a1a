import type { LanguageModelV3Message, LanguageModelV3ToolResultPart } from '@ai-sdk/provider';
import type { AssistantMessage, Message } from '../director/transcript.ts';
import { claimId, type OutgoingParts } from './outgoing-parts.ts';

const NO_RESULT = 'Error: this call has no result.';

/** Converts a conversation to one model's SDK messages, incrementally: each depends only on those before it. */
export class Turns {
  private messages: readonly Message[] = [];
  private withThoughts = false;
  private readonly turns: LanguageModelV3Message[] = [];
  private readonly callIds = new Set<string>();
  /** For the index of each assistant message, how many turns came before it. */
  private readonly turnsBefore: number[] = [];

  constructor(private readonly parts: OutgoingParts) {}

  /** Converts `messages`. An unchanged prefix gives the same turn objects as the last call did. */
  of(messages: readonly Message[], withThoughts: boolean): LanguageModelV3Message[] {
    const from = withThoughts === this.withThoughts ? this.lastUnchangedReply(messages) : 0;
    this.dropTurnsFrom(this.turnsBefore[from] ?? 0);
    this.messages = [...messages];
    this.withThoughts = withThoughts;

    /** The latest calls' results, still to be filled in, by the call ids in the transcript. */
    let pending = new Map<string, LanguageModelV3ToolResultPart>();
    for (const [offset, message] of messages.slice(from).entries()) {
      const result = message.role === 'tool' ? pending.get(message.callId) : undefined;
      if (message.role === 'assistant') {
        this.turnsBefore[from + offset] = this.turns.length;
        pending = this.addReply(message);
      } else if (result) {
        result.output = { type: 'text', value: this.parts.textOf(message) };
      } else {
        // A result that answers no call can only be sent as the user's text.
        this.turns.push(userTurn(this.parts.textOf(message)));
      }
    }
    return [...this.turns];
  }

  /** The index from which to convert again: the last unchanged reply, since later messages may fill in its results. */
  private lastUnchangedReply(messages: readonly Message[]): number {
    let last = 0;
    for (let index = 0; index < messages.length && messages[index] === this.messages[index]; index += 1) {
      if (messages[index]?.role === 'assistant') last = index;
    }
    return last;
  }

  private dropTurnsFrom(count: number): void {
    for (const turn of this.turns.splice(count)) {
      if (turn.role !== 'assistant') continue;
      for (const part of turn.content) if (part.type === 'tool-call') this.callIds.delete(part.toolCallId);
    }
  }

  private addReply(message: AssistantMessage): Map<string, LanguageModelV3ToolResultPart> {
    const { thoughts, text, calls, providerOptions } = this.parts.assistant(message);
    if (text.length === 0 && calls.length === 0) return new Map();
    const named = calls.map((call) => ({ ...call, toolCallId: claimId(call.toolCallId, this.callIds) }));
    this.turns.push({
      role: 'assistant',
      content: [...(this.withThoughts ? thoughts : []), ...text, ...named],
      providerOptions,
    });
    const results = named.map(
      ({ toolCallId, toolName }): LanguageModelV3ToolResultPart => ({
        type: 'tool-result',
        toolCallId,
        toolName,
        output: { type: 'text', value: NO_RESULT },
      }),
    );
    // Gemini wants all the results of a turn together.
    if (results.length > 0) this.turns.push({ role: 'tool', content: results });
    return new Map(results.map((result, index) => [message.calls[index]?.id ?? '', result]));
  }
}

export function userTurn(text: string): LanguageModelV3Message {
  return { role: 'user', content: [{ type: 'text', text }] };
}
