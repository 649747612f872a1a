import { isObject, type JsonObject, objectIn } from '../../values/json.ts';
import { tokensOf } from './claude-usage.ts';
import { countIn, type ModelReply, textIn, type UsageListener } from './reader.ts';

/**
 * Passes on the usage of each of Claude Code's replies. A message has its input, but its output comes only in a
 * `message_delta`, with `--include-partial-messages`.
 */
export class ClaudeReplies {
  /** The latest reply of the main agent and of each subagent, whose events are interleaved. */
  private readonly latest = new Map<string, ModelReply>();

  constructor(private readonly listener: Pick<UsageListener, 'replied'>) {}

  read({ type, message, event, parent_tool_use_id: subagent }: JsonObject): void {
    const speaker = textIn(subagent);
    const streamed = objectIn(type === 'stream_event' ? event : undefined);
    const known = this.latest.get(speaker);
    if (streamed.type === 'message_delta' && known) {
      const output = Math.max(known.tokens.output, countIn(objectIn(streamed.usage).output_tokens));
      this.report(speaker, { ...known, tokens: { ...known.tokens, output } });
    }
    const { id, model, usage } = objectIn(type === 'assistant' ? message : streamed.message);
    if (!isObject(usage)) return;
    const tokens = { ...tokensOf(usage), written: countIn(usage.cache_creation_input_tokens) };
    // Each block of a message repeats its usage.
    if (known?.id === textIn(id) && known.tokens.output >= tokens.output && known.tokens.input >= tokens.input) return;
    this.report(speaker, { id: textIn(id), model: textIn(model), tokens });
  }

  private report(speaker: string, reply: ModelReply): void {
    this.latest.set(speaker, reply);
    this.listener.replied(reply);
  }
}
