import { isObject, type Json, type JsonObject } from '../../values/json.ts';
import { hasReference } from '../../values/references.ts';
import type { SectionSpec } from '../action-spec.ts';
import type { SourceLocation } from '../problem.ts';
import { describeSharedKey, type LlmBlock, type ModelEntry, readLlm } from './block.ts';
import { checkShape } from './check-shape.ts';
import { describeUnknownProvider, findProvider } from './providers.ts';
import { contextProperties, llmSchema } from './schema.ts';
import { checkToolList } from './tool-list.ts';

/** The root key `llm`. Outside an agent DAG it needs a model only once a step inherits it. */
export const llmSection: SectionSpec = {
  schema: llmSchema,
  check(value, location, root): void {
    const isAgentRoot = root.type === 'agent' || root.type === 'controller';
    const llm = checkLlm(value, location, { schema: llmSchema, isAgentRoot });
    if (llm && isAgentRoot) requireModel(llm, location);
  },
};

/** Reports what is wrong with a block, and returns it if it is sound enough to read. */
export function checkLlm(
  value: Json,
  location: SourceLocation,
  { schema, isAgentRoot }: { readonly schema: JsonObject; readonly isAgentRoot: boolean },
): LlmBlock | undefined {
  const allowed = isObject(value) ? withoutRefusedKeys(value, location, isAgentRoot) : value;
  if (!checkShape(allowed, schema, location, 'llm')) return undefined;
  const llm = readLlm(allowed);
  checkEndpoint(llm, location);
  if (typeof llm.model === 'object')
    for (const [index, entry] of llm.model.entries()) checkEndpoint(entry, location.at('model', index));
  const leak = describeSharedKey(llm);
  if (leak) location.at('api_key_name').error(leak);
  checkToolList(llm, location);
  return llm;
}

export function requireModel(llm: LlmBlock, location: SourceLocation): void {
  if (!llm.model) location.error('model must be specified when llm config is provided');
  else if (typeof llm.model === 'string' && !llm.provider) location.error('provider is required when model is a name');
}

function withoutRefusedKeys(block: JsonObject, location: SourceLocation, isAgentRoot: boolean): JsonObject {
  const kept = Object.entries(block).filter(([key, value]) => {
    const refusal = describeRefusal(key, value, isAgentRoot);
    if (refusal) location.at(key).error(refusal, Object.hasOwn(contextProperties, key) ? undefined : `llm.${key}`);
    return !refusal;
  });
  return Object.fromEntries(kept);
}

function describeRefusal(key: string, value: Json, isAgentRoot: boolean): string | undefined {
  if (['files', 'skills', 'endpoint'].includes(key)) return `${key} is unsupported in an llm configuration`;
  if (key === 'tools' && isObject(value))
    return 'tools as a map (MCP servers) is unsupported: offer workflows with dags';
  if (!isAgentRoot && Object.hasOwn(contextProperties, key))
    return `${key} is only valid in an agent DAG's root llm configuration`;
  return undefined;
}

function checkEndpoint({ provider, api_key_name }: LlmBlock | ModelEntry, location: SourceLocation): void {
  if (provider && !hasReference(provider) && !findProvider(provider)) {
    location
      .at('provider')
      .error(describeUnknownProvider(provider), provider === 'openai-codex' ? provider : undefined);
  }
  // The value is not quoted, because the usual mistake is to write the key itself here.
  if (api_key_name && !/^[A-Za-z_]\w*$/.test(api_key_name)) {
    location.at('api_key_name').error('api_key_name must be the name of a variable, such as OPENAI_API_KEY');
  }
}
