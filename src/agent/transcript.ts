// These shapes are stored in the journal for good, so they are plain JSON and owe nothing to a provider or an SDK.
// They are type aliases because an interface cannot be assigned to `Json`.
import type { JsonObject } from '../values/json.ts';

export type UserMessage = { readonly role: 'user'; readonly text: string };

export type ToolCall = {
  /** Unique in its conversation. */
  readonly id: string;
  /** It may name no tool that was offered. */
  readonly name: string;
  /** As the model wrote them, so they may not be JSON. */
  readonly arguments: string;
  /** Gemini's thought signature. */
  readonly signature?: string;
};

/** A block of a model's reasoning. Anthropic signs it, or replaces it with `redacted` data. */
export type Thought = { readonly text: string; readonly signature?: string; readonly redacted?: string };

export type Usage = {
  /** The whole request, cached tokens included. */
  readonly promptTokens: number;
  readonly completionTokens: number;
  readonly totalTokens: number;
  /** The prompt tokens that the provider read from its cache. */
  readonly cachedTokens: number;
};

/** One that a workflow's author wrote has no provider, model or usage. */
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
};

export type ToolResult = { readonly role: 'tool'; readonly callId: string; readonly text: string };

export type Message = UserMessage | AssistantMessage | ToolResult;

export type Tool = {
  readonly name: string;
  readonly description: string;
  /** The JSON Schema of its arguments, which are an object. */
  readonly parameters: JsonObject;
};
