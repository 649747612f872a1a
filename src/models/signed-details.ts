import type { LanguageModelV3GenerateResult } from '@ai-sdk/provider';
import { isObject, type Json, type JsonObject } from '../values/json.ts';

/** OpenRouter passes Gemini's thought signatures among a reply's `reasoning_details`, which the SDK client ignores. */
export function signedDetailsIn(response: LanguageModelV3GenerateResult['response']): JsonObject[] {
  const body = response?.body as { choices?: { message?: { reasoning_details?: Json } }[] } | undefined;
  const details = body?.choices?.[0]?.message?.reasoning_details;
  if (!Array.isArray(details)) return [];
  return details
    .filter(isObject)
    .filter(({ format, data, signature }) => format === 'google-gemini-v1' && (data || signature));
}
