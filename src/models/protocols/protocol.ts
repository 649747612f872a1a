import type { LanguageModelV3, LanguageModelV3CallOptions, LanguageModelV3ProviderTool } from '@ai-sdk/provider';
import type { ProviderName } from '../../workflow/llm/providers.ts';
import type { Endpoint } from '../endpoint.ts';
import type { ModelRequest } from '../request.ts';

/** What a provider demands of a conversation, or makes use of. */
export interface Dialect {
  readonly opensWithUser: boolean;
  readonly marksCache: boolean;
  /** Whether the model's earlier reasoning goes back to it. */
  readonly replaysThoughts: 'always' | 'when-thinking' | 'never';
}

export interface Binding {
  readonly options: Pick<LanguageModelV3CallOptions, 'temperature' | 'topP' | 'maxOutputTokens' | 'providerOptions'>;
  readonly searchTool?: LanguageModelV3ProviderTool;
}

/** One SDK client. It is always handed a key and a base URL, so that it looks for neither in the environment. */
export interface Protocol {
  readonly dialect: Dialect;
  open(endpoint: Endpoint, fetch: typeof globalThis.fetch): LanguageModelV3;
  bind(endpoint: Endpoint, request: ModelRequest): Binding | Promise<Binding>;
}

export async function loadProtocol(provider: ProviderName): Promise<Protocol> {
  if (provider === 'openai') return (await import('./openai.ts')).openai;
  if (provider === 'anthropic') return (await import('./anthropic.ts')).anthropic;
  if (provider === 'gemini') return (await import('./gemini.ts')).gemini;
  const { compatible, hosted } = await import('./compatible.ts');
  return provider === 'local' ? compatible : hosted;
}
