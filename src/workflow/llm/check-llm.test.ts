import { expect, test } from 'vitest';
import { modelChoices, normaliseLlm, readLlm, resolveLlm } from './block.ts';
import { llmSection } from './check-llm.ts';

function problems(block, root = {}) {
  const found = [];
  const locationAt = (path) => ({
    path,
    at: (...segments) => locationAt([path, ...segments].join('.')),
    error: (message) => found.push(`${path}: ${message}`),
    unknownKey: (key) => found.push(`${path}.${key}: unknown`),
    warn: (message) => found.push(`warning: ${message}`),
  });
  llmSection.check(block, locationAt('llm'), root);
  return found;
}

const base = { provider: 'local', model: 'small' };
const vendors = [
  { provider: 'openai', name: 'a' },
  { provider: 'anthropic', name: 'b' },
];

test.each([
  [{ provider: 'acme' }, 'llm.provider: invalid provider "acme"'],
  [{ provider: 'openai-codex' }, 'provider "openai-codex" is unsupported'],
  [{ model: [] }, 'model must have at least one entry'],
  [{ model: [{ name: 'a' }] }, 'llm.model.0: model[0].provider: required'],
  [{ model: [vendors[0], { provider: 'local' }] }, 'model[1].name: required'],
  [{ model: [{ ...vendors[0], top_p: 2 }] }, 'llm.model.0.top_p: top_p must be between 0.0 and 1.0'],
  [{ temperature: -1 }, 'temperature must be between 0.0 and 2.0'],
  [{ temperature: Number.NaN }, 'temperature must be between 0.0 and 2.0'],
  [{ max_tokens: 0 }, 'max_tokens must be at least 1'],
  [{ max_tokens: '9' }, 'max_tokens must be an integer'],
  [{ thinking: { effort: 'max' } }, 'effort must be one of low, medium, high, xhigh'],
  [{ web_search: { user_location: { street: 'x' } } }, 'llm.web_search.user_location.street: unknown'],
  [{ constructor: 1 }, 'llm.constructor: unknown'],
  [{ observation_keep_recent: 1 }, "only valid in an agent DAG's root llm configuration"],
  [
    { model: vendors, api_key_name: 'KEY' },
    "llm.api_key_name: a shared api_key_name would send one provider's key to another",
  ],
  [{ tools: ['a'] }, 'warning: tools is deprecated; use dags'],
  [{ tools: { mcp: [] } }, 'unsupported'],
  [{ tools: ['a'], dags: [{ name: 'b' }] }, 'tools and dags cannot be used together'],
  [{ dags: [{ name: 'a.b' }, { name: 'a_b' }] }, 'duplicate tool name "a_b"'],
  [{ dags: [{ name: 'x'.repeat(65) }] }, 'longer than 64'],
  [{ dags: [{ name: 'a' }, { name: 'b' }], max_tools: 1 }, 'exceed max_tools (1)'],
  [{ dags: [{ name: 'a', params: { p: { from_ai: 'yes' } } }] }, 'llm.dags.0.params.p: write {from_ai: true}'],
])('%j is reported', (fields, fragment) => {
  expect(problems({ ...base, ...fields })).toEqual([expect.stringContaining(fragment)]);
});

test.each([
  { provider: '${params.vendor}', system: null },
  { provider: 'zhipuai', api_key_name: '${KEY}' },
  { model: vendors, api_key_name: 'KEY', base_url: 'http://gateway.test' },
  { model: [vendors[0], { ...vendors[1], api_key_name: 'OWN' }], api_key_name: 'KEY' },
  { model: ['gemini', 'google'].map((provider) => ({ provider, name: 'a' })), api_key_name: 'KEY' },
])('%j is accepted', (fields) => {
  expect(problems({ ...base, ...fields })).toEqual([]);
});

test("an agent DAG's root needs a model, and takes context settings that are not negative", () => {
  const agent = { type: 'agent' };
  expect(problems({ ...base, max_context_tokens: 0, max_tool_iterations: -1 }, agent)).toEqual([]);
  expect(problems({ ...base, observation_max_bytes: -1 }, agent)).toEqual([
    expect.stringContaining('must not be negative'),
  ]);
  expect(problems({ provider: 'local' }, agent)).toEqual([expect.stringContaining('model must be specified')]);
  expect(problems({ model: 'small' }, agent)).toEqual([expect.stringContaining('provider is required')]);
});

test('a key written in place of its name is refused without being quoted', () => {
  expect(problems({ ...base, api_key_name: 'sk-live-123' })).toEqual([expect.not.stringContaining('sk-live')]);
});

test('no api_key_name is left as a reference', () => {
  expect(normaliseLlm({ api_key_name: '${env.A}', model: [{ api_key_name: '$B' }, { api_key_name: '${C}' }] })).toEqual(
    {
      api_key_name: 'A',
      model: [{ api_key_name: 'B' }, { api_key_name: 'C' }],
    },
  );
});

test('an entry overrides the shared settings, after references are resolved', async () => {
  const block = {
    temperature: 1,
    max_tokens: 9,
    base_url: '$url',
    model: [{ provider: '$local', name: '$a', temperature: 0, base_url: '$own' }, vendors[1]],
  };
  expect(modelChoices(await resolveLlm(readLlm(block), async (text) => text.replace('$', '')))).toEqual([
    { provider: 'local', name: 'a', temperature: 0, max_tokens: 9, base_url: 'own' },
    { provider: 'anthropic', name: 'b', temperature: 1, max_tokens: 9, base_url: 'url' },
  ]);
});

test('a shared key is refused at run time when base_url comes out empty', async () => {
  const llm = await resolveLlm(readLlm({ model: vendors, api_key_name: 'KEY', base_url: '$GATEWAY' }), async (text) =>
    text.replace('$GATEWAY', ''),
  );
  expect(() => modelChoices(llm)).toThrow("one provider's key to another");
});
