export type ProviderName = 'openai' | 'anthropic' | 'gemini' | 'openrouter' | 'zai' | 'opencode' | 'local';

export interface LlmProvider {
  readonly name: ProviderName;
  readonly aliases: readonly string[];
  readonly baseUrl: string;
  /** The variable that holds the API key by default. Absent if the provider needs no key. */
  readonly keyName?: string;
  /** The settings that the provider accepts for each feature, besides `enabled`. Absent if it lacks the feature. */
  readonly thinking?: readonly string[];
  readonly web_search?: readonly string[];
}

const EFFORT_OR_BUDGET = ['effort', 'budget_tokens'];

export const providers: readonly LlmProvider[] = [
  {
    name: 'openai',
    aliases: [],
    baseUrl: 'https://api.openai.com/v1',
    keyName: 'OPENAI_API_KEY',
    thinking: ['effort'],
  },
  {
    name: 'anthropic',
    aliases: [],
    baseUrl: 'https://api.anthropic.com',
    keyName: 'ANTHROPIC_API_KEY',
    thinking: EFFORT_OR_BUDGET,
    web_search: ['max_uses', 'allowed_domains', 'blocked_domains', 'user_location'],
  },
  {
    name: 'gemini',
    aliases: ['google'],
    baseUrl: 'https://generativelanguage.googleapis.com/v1beta',
    keyName: 'GOOGLE_API_KEY',
    thinking: EFFORT_OR_BUDGET,
    web_search: [],
  },
  {
    name: 'openrouter',
    aliases: [],
    baseUrl: 'https://openrouter.ai/api/v1',
    keyName: 'OPENROUTER_API_KEY',
    thinking: EFFORT_OR_BUDGET,
    web_search: ['max_uses'],
  },
  {
    name: 'zai',
    aliases: ['zhipu', 'zhipuai', 'glm'],
    baseUrl: 'https://api.z.ai/api/paas/v4',
    keyName: 'ZAI_API_KEY',
    thinking: ['include_in_output'],
  },
  {
    name: 'opencode',
    aliases: [],
    baseUrl: 'https://opencode.ai/zen/go/v1',
    keyName: 'OPENCODE_API_KEY',
    thinking: ['effort'],
  },
  { name: 'local', aliases: ['ollama', 'vllm', 'llama'], baseUrl: 'http://localhost:11434/v1' },
];

export function findProvider(name: string): LlmProvider | undefined {
  return providers.find((provider) => provider.name === name || provider.aliases.includes(name));
}

export function describeUnknownProvider(name: string): string {
  const choices = `use one of ${providers.map((provider) => provider.name).join(', ')}`;
  return name === 'openai-codex'
    ? `provider "openai-codex" is unsupported: ${choices}, or run the codex CLI with harness.run`
    : `invalid provider "${name}": ${choices}`;
}
