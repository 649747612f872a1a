import { createOpenAI } from '@ai-sdk/openai';
import type { LanguageModelV3 } from '@ai-sdk/provider';
import { SDK_BASE_URL } from '../exchange.ts';
import type { Binding, Protocol } from './protocol.ts';
import { samplingOf, thinkingOf } from './sampling.ts';

export const openai: Protocol = {
  dialect: { opensWithUser: false, marksCache: false, replaysThoughts: 'never' },
  open: ({ choice, key }, fetch): LanguageModelV3 =>
    createOpenAI({ baseURL: SDK_BASE_URL, apiKey: key, fetch }).chat(choice.name),
  bind({ choice }, request): Binding {
    const thinking = thinkingOf(request);
    // For a reasoning model the client drops temperature and top_p, and sends max_completion_tokens.
    const reasoning = thinking && { forceReasoning: true, reasoningEffort: thinking.effort };
    return {
      options: { ...samplingOf(choice), providerOptions: { openai: { systemMessageMode: 'system', ...reasoning } } },
    };
  },
};
