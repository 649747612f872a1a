import type {
  LanguageModelV3CallOptions,
  LanguageModelV3Message,
  LanguageModelV3ToolResultPart,
} from '@ai-sdk/provider';
import type { AssistantMessage, Message } from '../agent/transcript.ts';
import { claimId } from './call-ids.ts';
import type { OutgoingParts } from './outgoing-parts.ts';
import type { Dialect } from './protocols/protocol.ts';
import type { ModelRequest } from './request.ts';

const OPENING = 'Begin.';
const NO_RESULT = 'Error: this call has no result.';
const breakpoint = { anthropic: { cacheControl: { type: 'ephemeral' } } };

type Prompt = Required<Pick<LanguageModelV3CallOptions, 'prompt' | 'tools'>>;

/**
 * A request in a form that the provider accepts, whichever models wrote its history. What a message becomes depends
 * only on the messages before it, so a longer conversation repeats a shorter one byte for byte, cache marks aside.
 */
export function buildPrompt(request: ModelRequest, dialect: Dialect, parts: OutgoingParts): Prompt {
  const { replaysThoughts } = dialect;
  const withThoughts =
    replaysThoughts === 'always' || (replaysThoughts === 'when-thinking' && !!request.thinking?.enabled);
  const turns = convertTurns(request.messages, parts, withThoughts);
  if (dialect.opensWithUser && turns[0]?.role !== 'user') turns.unshift(userTurn(OPENING));
  const system: LanguageModelV3Message[] = request.system?.trim()
    ? [{ role: 'system', content: parts.clean(request.system) }]
    : [];
  const tools = (request.tools ?? []).map((tool) => parts.tool(tool));

  if (dialect.marksCache) {
    // The four that Anthropic allows: the tools, the system text, where the last request ended, and where this one does.
    markCache(tools, tools.length - 1);
    markCache(system, 0);
    markCache(turns, turns.findLastIndex((turn) => turn.role === 'assistant') - 1);
    markCache(turns, turns.length - 1);
  }
  return { prompt: [...system, ...turns], tools };
}

function convertTurns(
  messages: readonly Message[],
  parts: OutgoingParts,
  withThoughts: boolean,
): LanguageModelV3Message[] {
  const turns: LanguageModelV3Message[] = [];
  const ids = new Set<string>();
  /** The results that the latest calls are owed, by the ids that the transcript gives them. */
  const owed = new Map<string, LanguageModelV3ToolResultPart>();

  const addAssistant = (message: AssistantMessage): void => {
    const { thoughts, text, calls } = parts.assistant(message);
    owed.clear();
    if (text.length === 0 && calls.length === 0) return;
    const named = calls.map((call) => ({ ...call, toolCallId: claimId(call.toolCallId, ids) }));
    turns.push({ role: 'assistant', content: [...(withThoughts ? thoughts : []), ...text, ...named] });
    const results = named.map(({ toolCallId, toolName }, index) => {
      const result: LanguageModelV3ToolResultPart = {
        type: 'tool-result',
        toolCallId,
        toolName,
        output: { type: 'text', value: NO_RESULT },
      };
      owed.set(message.calls[index]?.id ?? '', result);
      return result;
    });
    // Gemini wants all the results of a turn together.
    if (results.length > 0) turns.push({ role: 'tool', content: results });
  };

  for (const message of messages) {
    if (message.role === 'assistant') {
      addAssistant(message);
      continue;
    }
    const result = message.role === 'tool' ? owed.get(message.callId) : undefined;
    // A result that answers no call can only be sent as the user's text.
    if (result) result.output = { type: 'text', value: parts.textOf(message) };
    else turns.push(userTurn(parts.textOf(message)));
  }
  return turns;
}

function userTurn(text: string): LanguageModelV3Message {
  return { role: 'user', content: [{ type: 'text', text }] };
}

function markCache<T extends object>(items: T[], index: number): void {
  const item = items[index];
  if (item) items[index] = { ...item, providerOptions: breakpoint };
}
