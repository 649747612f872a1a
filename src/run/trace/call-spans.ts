import type { EventOf } from '../events.ts';
import { modelOfSource } from '../price.ts';
import { type Spend, viewUsage } from '../spend.ts';
import { spanIdOf } from './context.ts';
import type { Attributes, OpenSpan, Span } from './span.ts';

/** The GenAI conventions' names for the providers of models and the makers of agents, where ours differ. */
const PROVIDERS = new Map([
  ['claude', 'anthropic'],
  ['codex', 'openai'],
  ['gemini', 'gcp.gemini'],
  ['google', 'gcp.gemini'],
]);

/** The span of a call to a model, or those of a coding agent and its tools, in OpenTelemetry's GenAI conventions. */
export function callSpans(event: EventOf<'usage.recorded'>, id: string, operation: OpenSpan): Span[] {
  const { source, model, conversation, spend, timing = {}, at: end } = event;
  const call = { id, parentId: operation.id, start: timing.start ?? operation.start, end };
  if (event.launch === undefined) {
    const { provider = '', name } = modelOfSource(source);
    const attributes = {
      'gen_ai.operation.name': 'chat',
      'gen_ai.provider.name': PROVIDERS.get(provider) ?? provider,
      'gen_ai.request.model': name,
      ...usageAttributes(spend),
    };
    return [{ ...call, name: `chat ${name}`, isClient: true, attributes }];
  }
  const attributes = {
    'gen_ai.operation.name': 'invoke_agent',
    'gen_ai.agent.name': source,
    'gen_ai.provider.name': PROVIDERS.get(source) ?? source,
    'gen_ai.request.model': model,
    'gen_ai.conversation.id': conversation,
    ...usageAttributes(spend),
  };
  const tools = (timing.tools ?? []).map(
    (tool, index): Span => ({
      id: spanIdOf(id, index),
      parentId: id,
      name: `execute_tool ${tool.name}`,
      start: tool.start,
      end: tool.end ?? end,
      attributes: toolAttributes(tool.name),
      errorType: tool.hasFailed ? 'failed' : undefined,
    }),
  );
  const errorType = timing.hasFailed ? 'failed' : undefined;
  return [...tools, { ...call, name: `invoke_agent ${source}`, attributes, errorType }];
}

export function toolAttributes(name: string): Attributes {
  return { 'gen_ai.operation.name': 'execute_tool', 'gen_ai.tool.name': name };
}

/** A figure that was not reported is left out, so that it cannot be read as zero. */
function usageAttributes(spend: Spend): Attributes {
  const usage = viewUsage(spend);
  return {
    'gen_ai.usage.input_tokens': usage?.inputTokens ?? undefined,
    'gen_ai.usage.output_tokens': usage?.outputTokens ?? undefined,
    'gen_ai.usage.cache_read.input_tokens': usage?.cachedTokens ?? undefined,
    'reprise.cost.usd': usage?.usd ?? undefined,
    'reprise.cost.is_estimate': spend.estimated ? true : undefined,
  };
}
