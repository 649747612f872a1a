import { createAnthropic } from '@ai-sdk/anthropic';
import type { LanguageModelV3, LanguageModelV3ProviderTool } from '@ai-sdk/provider';
import type { ModelEntry, WebSearch } from '../../workflow/llm/block.ts';
import { SDK_BASE_URL } from '../exchange.ts';
import type { ModelRequest } from '../request.ts';
import { ANSWER_TOKENS, type CallSettings, capAbove, type Protocol, samplingOf, thinkingOf } from './protocol.ts';

const budgetByEffort = { low: 1024, medium: 4096, high: 16384, xhigh: 32768 };

export const anthropic: Protocol = {
  dialect: { marksCache: true, replaysThoughts: 'when-thinking' },
  open: ({ choice, key }, fetch): LanguageModelV3 =>
    createAnthropic({ baseURL: `${SDK_BASE_URL}/v1`, apiKey: key, fetch }).messages(choice.name),
  async bind({ choice }, request): Promise<CallSettings> {
    return {
      options: { ...samplingOf(choice), ...(await lengthOptions(choice, request)) },
      searchTool: request.webSearch?.enabled ? searchTool(request.webSearch) : undefined,
    };
  },
};

async function lengthOptions(choice: ModelEntry, request: ModelRequest): Promise<CallSettings['options']> {
  const thinking = thinkingOf(request);
  if (!thinking) return { maxOutputTokens: choice.max_tokens ?? ANSWER_TOKENS };
  const budgetTokens = thinking.budget ?? budgetByEffort[thinking.effort];
  const cap = capAbove(budgetTokens, choice.max_tokens ?? ANSWER_TOKENS);
  const { getModelCapabilities } = await import('@ai-sdk/anthropic/internal');
  if (getModelCapabilities(choice.name).rejectsBudgetThinking) {
    return {
      maxOutputTokens: cap,
      providerOptions: { anthropic: { thinking: { type: 'adaptive' }, effort: thinking.effort } },
    };
  }
  // The client adds the budget back.
  return {
    maxOutputTokens: cap - budgetTokens,
    providerOptions: { anthropic: { thinking: { type: 'enabled', budgetTokens } } },
  };
}

function searchTool(search: WebSearch): LanguageModelV3ProviderTool {
  return {
    type: 'provider',
    id: 'anthropic.web_search_20250305',
    name: 'web_search',
    args: {
      maxUses: search.max_uses || undefined,
      allowedDomains: search.allowed_domains?.length ? search.allowed_domains : undefined,
      blockedDomains: search.blocked_domains?.length ? search.blocked_domains : undefined,
      userLocation: search.user_location && { ...search.user_location, type: 'approximate' },
    },
  };
}
