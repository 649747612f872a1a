import type { LanguageModelV3CallOptions, LanguageModelV3Message } from '@ai-sdk/provider';
import type { OutgoingParts } from './outgoing-parts.ts';
import type { PromptFormat } from './protocols/protocol.ts';
import type { ModelRequest } from './request.ts';
import { type Turns, userTurn } from './turns.ts';

const OPENING = 'Begin.';
const breakpoint = { anthropic: { cacheControl: { type: 'ephemeral' } } };

type Prompt = Required<Pick<LanguageModelV3CallOptions, 'prompt' | 'tools'>>;

/**
 * Builds a prompt that the provider accepts, whichever models wrote the history. Apart from cache markers, a longer
 * conversation repeats a shorter one byte for byte.
 */
export function buildPrompt(
  request: ModelRequest,
  dialect: PromptFormat,
  parts: OutgoingParts,
  history: Turns,
): Prompt {
  const { replaysThoughts } = dialect;
  const withThoughts =
    replaysThoughts === 'always' || (replaysThoughts === 'when-thinking' && !!request.thinking?.enabled);
  const turns = history.of(request.messages, withThoughts);
  // Claude, Gemini and Qwen refuse a conversation that no user opens, and any server may have one of them behind it.
  if (turns[0]?.role !== 'user') turns.unshift(userTurn(OPENING));
  const system: LanguageModelV3Message[] = request.system?.trim()
    ? [{ role: 'system', content: parts.clean(request.system) }]
    : [];
  const tools = (request.tools ?? []).map((tool) => parts.tool(tool));

  if (dialect.marksCache) {
    // Anthropic allows four cache markers: the tools, the system text, and the ends of the last request and this one.
    markCache(tools, tools.length - 1);
    markCache(system, 0);
    markCache(turns, turns.findLastIndex((turn) => turn.role === 'assistant') - 1);
    markCache(turns, turns.length - 1);
  }
  return { prompt: [...system, ...turns], tools };
}

function markCache<T extends object>(items: T[], index: number): void {
  const item = items[index];
  if (item) items[index] = { ...item, providerOptions: breakpoint };
}
