import type { LanguageModelV3, LanguageModelV3CallOptions, LanguageModelV3ProviderTool } from '@ai-sdk/provider';
import type { Effort, ModelEntry } from '../../workflow/llm/block.ts';
import type { ProviderName } from '../../workflow/llm/providers.ts';
import type { Endpoint } from '../endpoint.ts';
import type { ModelError } from '../errors.ts';
import type { ModelRequest } from '../request.ts';

/** How a provider wants a conversation to be sent. */
export interface PromptFormat {
  readonly marksCache: boolean;
  /** Whether the model's earlier reasoning goes back to it. */
  readonly replaysThoughts: 'always' | 'when-thinking' | 'never';
}

export interface CallSettings {
  readonly options: Pick<LanguageModelV3CallOptions, 'temperature' | 'topP' | 'maxOutputTokens' | 'providerOptions'>;
  readonly searchTool?: LanguageModelV3ProviderTool;
}

/** One SDK client. It is always handed a key and a base URL, so that it looks for neither in the environment. */
export interface Protocol {
  readonly dialect: PromptFormat;
  open(endpoint: Endpoint, fetch: typeof globalThis.fetch, conversation: string): LanguageModelV3;
  bind(endpoint: Endpoint, request: ModelRequest): CallSettings | Promise<CallSettings>;
  /** An older protocol to try, if the error shows that the server does not support this one. */
  fallback?(endpoint: Endpoint, fault: ModelError): Protocol | undefined;
}

export async function loadProtocol(provider: ProviderName): Promise<Protocol> {
  if (provider === 'openai') return (await import('./openai.ts')).responses;
  if (provider === 'anthropic') return (await import('./anthropic.ts')).anthropic;
  if (provider === 'gemini') return (await import('./gemini.ts')).gemini;
  return (await import('./compatible.ts')).compatible;
}

export const ANSWER_TOKENS = 4096;

export function thinkingOf({
  thinking,
}: ModelRequest): { readonly effort: Effort; readonly budget?: number } | undefined {
  return thinking?.enabled
    ? { effort: thinking.effort ?? 'medium', budget: thinking.budget_tokens || undefined }
    : undefined;
}

/** Thinking counts towards `max_tokens`, so a cap that the thinking budget would use up is raised. */
export function capAbove(budget: number | undefined, cap: number): number {
  return budget !== undefined && cap <= budget ? budget + ANSWER_TOKENS : cap;
}

export function samplingOf(choice: ModelEntry, budget?: number): CallSettings['options'] {
  const maxOutputTokens = choice.max_tokens && capAbove(budget, choice.max_tokens);
  return { temperature: choice.temperature, topP: choice.top_p, maxOutputTokens };
}
