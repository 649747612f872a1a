import type { JsonObject } from '../../values/json.ts';

const text: JsonObject = { type: 'string' };
const texts: JsonObject = { type: 'array', items: text };
const flag: JsonObject = { type: 'boolean' };
const count: JsonObject = { type: 'integer', minimum: 0 };
const positive: JsonObject = { type: 'integer', minimum: 1 };

const overrides: JsonObject = {
  temperature: { type: 'number', minimum: 0, maximum: 2 },
  top_p: { type: 'number', minimum: 0, maximum: 1 },
  max_tokens: { ...positive, description: 'The most tokens in one reply.' },
  base_url: text,
  api_key_name: { ...text, description: "The variable that holds the provider's key." },
};

/** The keys that a chat step may set too. */
export const llmProperties: JsonObject = {
  provider: { ...text, description: 'openai, anthropic, gemini, openrouter, zai, opencode or local.' },
  model: {
    description: 'A name, or a list of models to try in order.',
    type: ['string', 'array'],
    minItems: 1,
    items: {
      type: 'object',
      properties: { provider: text, name: text, ...overrides },
      required: ['provider', 'name'],
      additionalProperties: false,
    },
  },
  system: text,
  ...overrides,
  stream: flag,
  thinking: {
    type: 'object',
    properties: {
      enabled: flag,
      effort: { ...text, enum: ['low', 'medium', 'high', 'xhigh'] },
      budget_tokens: count,
      include_in_output: flag,
    },
    additionalProperties: false,
  },
  web_search: {
    type: 'object',
    properties: {
      enabled: flag,
      max_uses: count,
      allowed_domains: texts,
      blocked_domains: texts,
      user_location: {
        type: 'object',
        properties: { city: text, region: text, country: text, timezone: text },
        additionalProperties: false,
      },
    },
    additionalProperties: false,
  },
  dags: {
    description: 'Workflows that the model may call as tools.',
    type: 'array',
    items: {
      type: 'object',
      properties: { name: text, params: { type: 'object' } },
      required: ['name'],
      additionalProperties: false,
    },
  },
  tools: { ...texts, deprecated: true, description: 'Use dags.' },
  max_tool_iterations: { type: 'integer', description: 'The most requests in a chat step, or turns in an agent DAG.' },
  max_tools: positive,
  tool_result_max_bytes: count,
};

export const contextProperties: JsonObject = {
  max_context_tokens: { ...count, description: 'The prompt size at which observations start to age.' },
  observation_max_bytes: count,
  observation_keep_recent: count,
};

export const llmSchema: JsonObject = {
  type: 'object',
  properties: { ...llmProperties, ...contextProperties },
  additionalProperties: false,
};
