import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import type { JSONObject, LanguageModelV3 } from '@ai-sdk/provider';
import type { Endpoint } from '../endpoint.ts';
import { SDK_BASE_URL } from '../exchange.ts';
import type { ModelRequest } from '../request.ts';
import type { Binding, Protocol } from './protocol.ts';
import { samplingOf, thinkingOf } from './sampling.ts';

/** The providers that speak OpenAI's chat protocol, each with members of its own. */
export const compatible: Protocol = {
  dialect: { opensWithUser: false, marksCache: false, replaysThoughts: 'always' },
  open: ({ provider, choice, key }, fetch): LanguageModelV3 =>
    createOpenAICompatible({ name: provider, baseURL: SDK_BASE_URL, apiKey: key, fetch }).chatModel(choice.name),
  bind(endpoint, request): Binding {
    const { sampling, members } = settingsOf(endpoint, request);
    return { options: { ...sampling, providerOptions: { [endpoint.provider]: members } } };
  },
};

/** A service may hand the conversation to a model, such as Claude or Gemini, that takes none without a user's turn. */
export const hosted: Protocol = { ...compatible, dialect: { ...compatible.dialect, opensWithUser: true } };

function settingsOf(
  { provider, choice }: Endpoint,
  request: ModelRequest,
): { sampling: Binding['options']; members: JSONObject } {
  const thinking = thinkingOf(request);
  if (provider === 'openrouter') {
    const search = request.webSearch;
    const reasoning = thinking && { effort: thinking.effort, max_tokens: thinking.budget };
    const plugins = search?.enabled ? [{ id: 'web', max_results: search.max_uses || undefined }] : undefined;
    return { sampling: samplingOf(choice, thinking?.budget), members: { reasoning, plugins } };
  }
  if (provider === 'opencode' && thinking) {
    return {
      sampling: {},
      members: { reasoning: { effort: thinking.effort }, max_completion_tokens: choice.max_tokens },
    };
  }
  return {
    sampling: samplingOf(choice),
    members: provider === 'zai' && thinking ? { thinking: { type: 'enabled' } } : {},
  };
}
