import { Failure } from '../../values/failure.ts';
import type { LlmBlock, ModelEntry } from './block.ts';
import { findProvider } from './providers.ts';

/** Resolves the fields that say which model to call. `system` is the caller's to resolve, as a prompt. */
export async function resolveLlm(llm: LlmBlock, resolve: (text: string) => Promise<string>): Promise<LlmBlock> {
  const optional = async (text?: string): Promise<string | undefined> => text && (await resolve(text));
  const resolveEntry = async (entry: ModelEntry): Promise<ModelEntry> => ({
    ...entry,
    provider: await resolve(entry.provider),
    name: await resolve(entry.name),
    base_url: await optional(entry.base_url),
  });
  const model =
    typeof llm.model === 'object' ? await Promise.all(llm.model.map(resolveEntry)) : await optional(llm.model);
  return { ...llm, model, provider: await optional(llm.provider), base_url: await optional(llm.base_url) };
}

/** The models of a resolved block in fallback order, each with its own settings over the shared ones. */
export function modelChoices(llm: LlmBlock): ModelEntry[] {
  const leak = describeSharedKey(llm);
  if (leak) throw new Failure(leak);
  const entries = typeof llm.model === 'object' ? llm.model : [{ provider: llm.provider ?? '', name: llm.model ?? '' }];
  return entries.map((entry: ModelEntry) => ({
    provider: entry.provider.trim(),
    name: entry.name.trim(),
    temperature: entry.temperature ?? llm.temperature,
    top_p: entry.top_p ?? llm.top_p,
    max_tokens: entry.max_tokens ?? llm.max_tokens,
    base_url: entry.base_url?.trim() || llm.base_url?.trim(),
    api_key_name: entry.api_key_name || llm.api_key_name,
  }));
}

/** Checked at load, and again once the references in providers and `base_url` have values. */
export function describeSharedKey(llm: LlmBlock): string | undefined {
  if (!llm.api_key_name || llm.base_url?.trim() || typeof llm.model !== 'object') return undefined;
  const sharers = llm.model.filter((entry) => !entry.api_key_name);
  const vendors = new Set(sharers.flatMap((entry) => findProvider(entry.provider.trim())?.name ?? []));
  if (vendors.size < 2) return undefined;
  return `a shared api_key_name would send one provider's key to another (${[...vendors].join(', ')}): set api_key_name on each model entry instead`;
}
