import type { LanguageModelV3Message, LanguageModelV3ToolResultPart } from '@ai-sdk/provider';
import type { AssistantMessage, Message } from '../agent/transcript.ts';
import { claimId } from './call-ids.ts';
import type { OutgoingParts } from './outgoing-parts.ts';

const NO_RESULT = 'Error: this call has no result.';

/** A conversation as one model is sent it. What a message becomes depends only on the messages before it. */
export class Turns {
  private messages: readonly Message[] = [];
  private withThoughts = false;
  private readonly turns: LanguageModelV3Message[] = [];
  private readonly callIds = new Set<string>();
  /** By the index of each of the model's messages, how many turns there were before it. */
  private readonly turnsBefore: number[] = [];

  constructor(private readonly parts: OutgoingParts) {}

  /** The turns of a start that has not changed since the last call are the same objects. */
  of(messages: readonly Message[], withThoughts: boolean): LanguageModelV3Message[] {
    const from = withThoughts === this.withThoughts ? this.lastUnchangedReply(messages) : 0;
    this.dropTurnsFrom(this.turnsBefore[from] ?? 0);
    this.messages = [...messages];
    this.withThoughts = withThoughts;

    /** The results that the latest calls are owed, by the ids that the transcript gives them. */
    let owed = new Map<string, LanguageModelV3ToolResultPart>();
    for (const [offset, message] of messages.slice(from).entries()) {
      const result = message.role === 'tool' ? owed.get(message.callId) : undefined;
      if (message.role === 'assistant') {
        this.turnsBefore[from + offset] = this.turns.length;
        owed = this.addReply(message);
      } else if (result) {
        result.output = { type: 'text', value: this.parts.textOf(message) };
      } else {
        // A result that answers no call can only be sent as the user's text.
        this.turns.push(userTurn(this.parts.textOf(message)));
      }
    }
    return [...this.turns];
  }

  /** What follows a reply may fill in its results, so conversion starts again from there. */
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
