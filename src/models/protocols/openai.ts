import { createOpenAI } from '@ai-sdk/openai';
import { SDK_BASE_URL } from '../exchange.ts';
import type { Binding, Protocol } from './protocol.ts';
import { samplingOf, thinkingOf } from './sampling.ts';

export const openai: Protocol = {
  dialect: { opensWithUser: false, marksCache: false, replaysThoughts: 'never' },
  bind({ choice, key }, request, fetch): Binding {
    const thinking = thinkingOf(request);
    // For a reasoning model the client drops temperature and top_p, and sends max_completion_tokens.
    const reasoning = thinking && { forceReasoning: true, reasoningEffort: thinking.effort };
    return {
      model: createOpenAI({ baseURL: SDK_BASE_URL, apiKey: key, fetch }).chat(choice.name),
      options: { ...samplingOf(choice), providerOptions: { openai: { systemMessageMode: 'system', ...reasoning } } },
    };
  },
};
