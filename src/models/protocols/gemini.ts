import { createGoogleGenerativeAI } from '@ai-sdk/google';
import type { LanguageModelV3 } from '@ai-sdk/provider';
import { ModelError } from '../errors.ts';
import { SDK_BASE_URL } from '../exchange.ts';
import { type CallSettings, type Protocol, samplingOf, thinkingOf } from './protocol.ts';

/** 24576 is the largest budget that every Gemini 2.5 model accepts. */
const budgetByEffort = { low: 1024, medium: 8192, high: 24576, xhigh: 24576 };

/** The client marks the calls that carry no thought signature, such as another model's, so that Gemini accepts them. */
export const gemini: Protocol = {
  dialect: { marksCache: false, replaysThoughts: 'never' },
  open({ choice, key }, fetch): LanguageModelV3 {
    // The name becomes part of the URL.
    const name = choice.name.split('/').map(encodeURIComponent).join('/');
    return createGoogleGenerativeAI({ baseURL: SDK_BASE_URL, apiKey: key, fetch }).chat(name);
  },
  bind({ choice }, request): CallSettings {
    const isBeforeGemini3 = /gemini-[12]\b/i.test(choice.name);
    const searches = request.webSearch?.enabled;
    // The client would send the search tool alone, and say so only in a warning.
    if (searches && request.tools?.length && isBeforeGemini3) {
      throw new ModelError('web_search cannot be used with workflow tools before Gemini 3');
    }
    const thinking = thinkingOf(request);
    const thinkingLevel = thinking?.effort === 'xhigh' ? 'high' : thinking?.effort;
    // Only Gemini 3 and later know thinking levels.
    const thinkingBudget =
      thinking?.budget ?? (thinking && isBeforeGemini3 ? budgetByEffort[thinking.effort] : undefined);
    const thinkingConfig = thinking && (thinkingBudget ? { thinkingBudget } : { thinkingLevel });
    return {
      options: { ...samplingOf(choice, thinkingBudget), providerOptions: { google: { thinkingConfig } } },
      searchTool: searches
        ? { type: 'provider', id: 'google.google_search', name: 'google_search', args: {} }
        : undefined,
    };
  },
};
