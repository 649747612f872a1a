import { Failure } from '../../values/failure.ts';
import { isObject, type Json, type JsonObject } from '../../values/json.ts';
import { findProvider } from './providers.ts';

// An `llm` block that has passed `checkLlm`, in the spelling of the workflow file. A key with no value is left out.

export type Effort = 'low' | 'medium' | 'high' | 'xhigh';

export interface Thinking {
  readonly enabled?: boolean;
  readonly effort?: Effort;
  readonly budget_tokens?: number;
}

export interface WebSearch {
  readonly enabled?: boolean;
  readonly max_uses?: number;
  readonly allowed_domains?: string[];
  readonly blocked_domains?: string[];
  readonly user_location?: Record<string, string>;
}

/** What an entry of the `model` list may set for itself. */
interface Overrides {
  readonly temperature?: number;
  readonly top_p?: number;
  readonly max_tokens?: number;
  readonly base_url?: string;
  readonly api_key_name?: string;
}

export interface ModelEntry extends Overrides {
  readonly provider: string;
  readonly name: string;
}

export interface LlmBlock extends Overrides {
  readonly provider?: string;
  readonly model?: string | readonly ModelEntry[];
  readonly system?: string;
  readonly stream?: boolean;
  readonly thinking?: Thinking;
  readonly web_search?: WebSearch;
  readonly dags?: readonly { readonly name: string; readonly params?: JsonObject }[];
  readonly tools?: readonly string[];
  readonly max_tool_iterations?: number;
  readonly max_tools?: number;
  readonly tool_result_max_bytes?: number;
  readonly max_context_tokens?: number;
  readonly observation_max_bytes?: number;
  readonly observation_keep_recent?: number;
}

/** Reads a checked block: `Workflow.sections.llm`, or the `with` of a chat step. */
export function readLlm(value: Json | undefined): LlmBlock {
  return normaliseLlm(value) as LlmBlock;
}

/** Drops empty keys, and strips `$` and braces from `api_key_name`, so that it never expands to the key. */
export function normaliseLlm(value: Json | undefined): JsonObject {
  const entries = Object.entries(isObject(value) ? value : {}).flatMap(([key, member]): [string, Json][] => {
    if (member === null) return [];
    if (key === 'api_key_name' && typeof member === 'string') return [[key, bareName(member)]];
    if (key === 'model' && Array.isArray(member)) return [[key, member.map(normaliseLlm)]];
    return [[key, isObject(member) ? normaliseLlm(member) : member]];
  });
  return Object.fromEntries(entries);
}

function bareName(variable: string): string {
  return variable.trim().replace(/^\$\{(?:env\.)?(.*)\}$|^\$(.*)$/, '$1$2');
}

export function toolIterations(llm: LlmBlock, byDefault: number): number {
  const limit = llm.max_tool_iterations ?? 0;
  return limit > 0 ? limit : byDefault;
}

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

/** The error if one `api_key_name` would go to several providers. Checked at load, and again after resolving. */
export function describeSharedKey(llm: LlmBlock): string | undefined {
  if (!llm.api_key_name || llm.base_url?.trim() || typeof llm.model !== 'object') return undefined;
  const sharers = llm.model.filter((entry) => !entry.api_key_name);
  const vendors = new Set(sharers.flatMap((entry) => findProvider(entry.provider.trim())?.name ?? []));
  if (vendors.size < 2) return undefined;
  return `a shared api_key_name would send one provider's key to another (${[...vendors].join(', ')}): set api_key_name on each model entry instead`;
}
