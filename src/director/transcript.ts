import type { JsonObject } from '../values/json.ts';

// These types are stored in the journal, so they are plain JSON and independent of any provider or SDK. They are
// aliases because an interface is not assignable to `Json`.

type UserMessage = { readonly role: 'user'; readonly text: string };

export type ToolCall = {
  /** Unique in its conversation. */
  readonly id: string;
  /** May name a tool that was not offered. */
  readonly name: string;
  /** The text as the model wrote it, which may not be valid JSON. */
  readonly arguments: string;
  /** Gemini's thought signature. */
  readonly signature?: string;
};

export type Thought = {
  readonly text: string;
  /** Anthropic signs it, or replaces it with `redacted` data. */
  readonly signature?: string;
  readonly redacted?: string;
  /** OpenAI gives it an id, and hands it over `encrypted`. */
  readonly id?: string;
  readonly encrypted?: string;
};

export type Usage = {
  /** The whole request, cached tokens included. */
  readonly promptTokens: number;
  readonly completionTokens: number;
  readonly totalTokens: number;
  /** The prompt tokens that the provider read from its cache. */
  readonly cachedTokens: number;
};

/** A model's reply. If the workflow's author wrote it instead, it has no provider, model or usage. */
export type AssistantMessage = {
  readonly role: 'assistant';
  readonly text: string;
  readonly calls: ToolCall[];
  readonly provider?: string;
  readonly model?: string;
  readonly usage?: Usage;
  /** Like a call's signature, these go back only to the model that wrote them. */
  readonly thoughts?: Thought[];
  /** Gemini's thought signatures, as OpenRouter wraps them. */
  readonly details?: JsonObject[];
  /** Whether OpenAI marked the text as commentary or as the final answer. */
  readonly phase?: string;
};

type ToolResult = { readonly role: 'tool'; readonly callId: string; readonly text: string };

export type Message = UserMessage | AssistantMessage | ToolResult;

export type Tool = {
  readonly name: string;
  readonly description: string;
  /** The JSON Schema of its arguments, which are an object. */
  readonly parameters: JsonObject;
};

export function addUsage(a: Usage | undefined, b: Usage | undefined): Usage {
  const sum = (key: keyof Usage): number => (a?.[key] ?? 0) + (b?.[key] ?? 0);
  return {
    promptTokens: sum('promptTokens'),
    completionTokens: sum('completionTokens'),
    totalTokens: sum('totalTokens'),
    cachedTokens: sum('cachedTokens'),
  };
}
