import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import type { JSONObject, LanguageModelV3 } from '@ai-sdk/provider';
import type { Endpoint } from '../endpoint.ts';
import { SDK_BASE_URL } from '../exchange.ts';
import type { ModelRequest } from '../request.ts';
import { type CallSettings, type Protocol, samplingOf, thinkingOf } from './protocol.ts';

/** The providers that use OpenAI's chat protocol, each with its own extra request fields. */
export const compatible: Protocol = {
  dialect: { marksCache: false, replaysThoughts: 'always' },
  open: ({ provider, choice, key }, fetch, conversation): LanguageModelV3 =>
    createOpenAICompatible({
      name: provider,
      baseURL: SDK_BASE_URL,
      apiKey: key,
      fetch,
      // A stream reports its tokens only when asked.
      includeUsage: true,
      headers: provider === 'opencode' ? { 'x-opencode-session': conversation } : undefined,
    }).chatModel(choice.name),
  bind(endpoint, request): CallSettings {
    const { sampling, members } = settingsOf(endpoint, request);
    return { options: { ...sampling, providerOptions: { [endpoint.provider]: members } } };
  },
};

function settingsOf(
  { provider, choice }: Endpoint,
  request: ModelRequest,
): { sampling: CallSettings['options']; members: JSONObject } {
  const thinking = thinkingOf(request);
  if (provider === 'openrouter') {
    const search = request.webSearch;
    // OpenRouter refuses the two together.
    const reasoning = thinking && (thinking.budget ? { max_tokens: thinking.budget } : { effort: thinking.effort });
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
