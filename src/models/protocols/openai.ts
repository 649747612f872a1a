import { createOpenAI } from '@ai-sdk/openai';
import type { JSONObject, LanguageModelV3 } from '@ai-sdk/provider';
import type { JsonObject } from '../../values/json.ts';
import type { Endpoint } from '../endpoint.ts';
import type { ModelError } from '../errors.ts';
import { SDK_BASE_URL } from '../exchange.ts';
import type { ModelRequest } from '../request.ts';
import { type CallSettings, type Protocol, samplingOf, thinkingOf } from './protocol.ts';

/** What servers and gateways answer for a path that they do not serve. */
const NOT_SERVED = [403, 404, 405, 501];

const chatCompletions: Protocol = {
  dialect: { marksCache: false, replaysThoughts: 'never' },
  open: ({ choice, key }, fetch): LanguageModelV3 =>
    createOpenAI({ baseURL: SDK_BASE_URL, apiKey: key, fetch }).chat(choice.name),
  bind: (endpoint, request): CallSettings => callSettingsOf(endpoint, request),
};

export const responses: Protocol = {
  dialect: { marksCache: false, replaysThoughts: 'always' },
  open({ choice, key }, fetch): LanguageModelV3 {
    const send: typeof fetch = (url, init) => fetch(url, { ...init, body: asPublished(String(init?.body)) });
    return createOpenAI({ baseURL: SDK_BASE_URL, apiKey: key, fetch: send }).responses(choice.name);
  },
  // OpenAI keeps a response unless told not to. The journal has the conversation, so each request carries all of it.
  bind: (endpoint, request): CallSettings => callSettingsOf(endpoint, request, { store: false }),
  fallback({ baseUrl }, { status = 0, message }: ModelError): Protocol | undefined {
    if (/(^|\.)api\.openai\.com$/.test(new URL(baseUrl).hostname)) return undefined;
    const isUnserved = NOT_SERVED.includes(status) || (status === 400 && /\/responses|responses api/i.test(message));
    return isUnserved ? chatCompletions : undefined;
  },
};

function callSettingsOf({ choice }: Endpoint, request: ModelRequest, more?: JSONObject): CallSettings {
  const thinking = thinkingOf(request);
  // For a reasoning model the client drops temperature and top_p.
  const reasoning = thinking && { forceReasoning: true, reasoningEffort: thinking.effort };
  const openai = { systemMessageMode: 'system', ...reasoning, ...more };
  return { options: { ...samplingOf(choice), providerOptions: { openai } } };
}

interface SdkRequest {
  readonly input: readonly JsonObject[];
  readonly tools?: readonly JsonObject[];
}

/**
 * Brings the client's request into line with OpenAI's published types, which other servers validate against. An
 * earlier answer without an id must be plain text, and a tool must say that it is not strict, or the model is made to
 * fill in every optional argument.
 */
function asPublished(body: string): string {
  const request: SdkRequest = JSON.parse(body);
  const input = request.input.map((item) =>
    item.role === 'assistant'
      ? { ...item, content: (item.content as { text: string }[]).map(({ text }) => text).join('') }
      : item,
  );
  return JSON.stringify({ ...request, input, tools: request.tools?.map((tool) => ({ ...tool, strict: false })) });
}
