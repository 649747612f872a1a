export type ProviderName = 'openai' | 'anthropic' | 'gemini' | 'openrouter' | 'zai' | 'opencode' | 'local';

export interface Provider {
  readonly name: ProviderName;
  readonly aliases: readonly string[];
  readonly baseUrl: string;
  /** A provider with none needs no key. */
  readonly keyName?: string;
}

export const providers: readonly Provider[] = [
  { name: 'openai', aliases: [], baseUrl: 'https://api.openai.com/v1', keyName: 'OPENAI_API_KEY' },
  { name: 'anthropic', aliases: [], baseUrl: 'https://api.anthropic.com', keyName: 'ANTHROPIC_API_KEY' },
  {
    name: 'gemini',
    aliases: ['google'],
    baseUrl: 'https://generativelanguage.googleapis.com/v1beta',
    keyName: 'GOOGLE_API_KEY',
  },
  { name: 'openrouter', aliases: [], baseUrl: 'https://openrouter.ai/api/v1', keyName: 'OPENROUTER_API_KEY' },
  {
    name: 'zai',
    aliases: ['zhipu', 'zhipuai', 'glm'],
    baseUrl: 'https://api.z.ai/api/paas/v4',
    keyName: 'ZAI_API_KEY',
  },
  { name: 'opencode', aliases: [], baseUrl: 'https://opencode.ai/zen/go/v1', keyName: 'OPENCODE_API_KEY' },
  { name: 'local', aliases: ['ollama', 'vllm', 'llama'], baseUrl: 'http://localhost:11434/v1' },
];

export function findProvider(name: string): Provider | undefined {
  return providers.find((provider) => provider.name === name || provider.aliases.includes(name));
}

export function describeUnknownProvider(name: string): string {
  const choices = `use one of ${providers.map((provider) => provider.name).join(', ')}`;
  return name === 'openai-codex'
    ? `provider "openai-codex" is unsupported: ${choices}, or run the codex CLI with harness.run`
    : `invalid provider "${name}": ${choices}`;
}
