import type { LanguageModelV3CallOptions, LanguageModelV3Message } from '@ai-sdk/provider';
import type { OutgoingParts } from './outgoing-parts.ts';
import type { Dialect } from './protocols/protocol.ts';
import type { ModelRequest } from './request.ts';
import { type Turns, userTurn } from './turns.ts';

const OPENING = 'Begin.';
const breakpoint = { anthropic: { cacheControl: { type: 'ephemeral' } } };

type Prompt = Required<Pick<LanguageModelV3CallOptions, 'prompt' | 'tools'>>;

/**
 * A request in a form that the provider accepts, whichever models wrote its history. A longer conversation repeats a
 * shorter one byte for byte, cache marks aside.
 */
export function buildPrompt(request: ModelRequest, dialect: Dialect, parts: OutgoingParts, history: Turns): Prompt {
  const { replaysThoughts } = dialect;
  const withThoughts =
    replaysThoughts === 'always' || (replaysThoughts === 'when-thinking' && !!request.thinking?.enabled);
  const turns = history.of(request.messages, withThoughts);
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

function markCache<T extends object>(items: T[], index: number): void {
  const item = items[index];
  if (item) items[index] = { ...item, providerOptions: breakpoint };
}
