// An `llm` block that has passed `checkLlm`, in the spelling of the workflow file. A key with no value is left out.
import { isObject, type Json, type JsonObject } from '../../values/json.ts';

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
export interface Overrides {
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

/** Drops the keys with no value, and writes `$KEY` and `${KEY}` as `KEY`, so that resolving cannot put a key there. */
export function normaliseLlm(value: Json | undefined): JsonObject {
  const entries = Object.entries(isObject(value) ? value : {}).flatMap(([key, member]): [string, Json][] => {
    if (member === null) return [];
    if (key === 'api_key_name' && typeof member === 'string') return [[key, bareName(member)]];
    if (key === 'model' && Array.isArray(member)) return [[key, member.map(normaliseLlm)]];
    return [[key, isObject(member) ? normaliseLlm(member) : member]];
  });
  return Object.fromEntries(entries);
}

export function bareName(variable: string): string {
  return variable.trim().replace(/^\$\{(?:env\.)?(.*)\}$|^\$(.*)$/, '$1$2');
}

export function toolIterations(llm: LlmBlock, byDefault: number): number {
  const limit = llm.max_tool_iterations ?? 0;
  return limit > 0 ? limit : byDefault;
}
