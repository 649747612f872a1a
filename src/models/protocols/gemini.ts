import { createGoogleGenerativeAI } from '@ai-sdk/google';
import type { LanguageModelV3 } from '@ai-sdk/provider';
import { SDK_BASE_URL } from '../exchange.ts';
import { ModelFault } from '../fault.ts';
import type { Binding, Protocol } from './protocol.ts';
import { samplingOf, thinkingOf } from './sampling.ts';

/** The client marks the calls that carry no thought signature, such as another model's, so that Gemini accepts them. */
export const gemini: Protocol = {
  dialect: { opensWithUser: true, marksCache: false, replaysThoughts: 'never' },
  open({ choice, key }, fetch): LanguageModelV3 {
    // The name becomes part of the URL.
    const name = choice.name.split('/').map(encodeURIComponent).join('/');
    return createGoogleGenerativeAI({ baseURL: SDK_BASE_URL, apiKey: key, fetch }).chat(name);
  },
  bind({ choice }, request): Binding {
    const searches = request.webSearch?.enabled;
    // The client would send the search tool alone, and say so only in a warning.
    if (searches && request.tools?.length && /gemini-[12]\b/i.test(choice.name)) {
      throw new ModelFault('web_search cannot be used with workflow tools before Gemini 3');
    }
    const thinking = thinkingOf(request);
    const thinkingLevel = thinking?.effort === 'xhigh' ? 'high' : thinking?.effort;
    const thinkingConfig = thinking && (thinking.budget ? { thinkingBudget: thinking.budget } : { thinkingLevel });
    return {
      options: { ...samplingOf(choice, thinking?.budget), providerOptions: { google: { thinkingConfig } } },
      searchTool: searches
        ? { type: 'provider', id: 'google.google_search', name: 'google_search', args: {} }
        : undefined,
    };
  },
};
