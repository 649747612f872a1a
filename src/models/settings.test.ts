import { expect, test } from 'vitest';
import { say } from '../../test/support/model-script.ts';
import { lookup, scripted } from './models.fixture.ts';

const sampling = { temperature: 0.5, top_p: 0.9, max_tokens: 2000 };
const thinking = (rest = {}) => ({ thinking: { enabled: true, ...rest } });
const webSearch = { enabled: true, max_uses: 3, allowed_domains: ['example.com'], user_location: { city: 'Oslo' } };

async function bodyOf(choice, request = {}) {
  const { ask, requests } = await scripted([say('Hi')], choice);
  await ask(request);
  return requests[0].body;
}

/** What a request holds besides the model and the conversation. */
async function settingsOf(choice, request = {}) {
  const {
    model: _model,
    messages: _messages,
    contents: _contents,
    input: _input,
    ...settings
  } = await bodyOf(choice, request);
  return settings;
}

test.each([
  ['openai', {}, { temperature: 0.5, top_p: 0.9, max_output_tokens: 2000, store: false }],
  ['local', { ...thinking(), webSearch }, sampling],
  [
    'openai',
    { ...thinking({ effort: 'high' }), webSearch },
    { reasoning: { effort: 'high' }, max_output_tokens: 2000, store: false, include: ['reasoning.encrypted_content'] },
  ],
  ['opencode', thinking(), { reasoning: { effort: 'medium' }, max_completion_tokens: 2000 }],
  ['zai', thinking(), { ...sampling, thinking: { type: 'enabled' } }],
  ['zai', thinking({ enabled: false }), sampling],
  ['openrouter', { webSearch }, { ...sampling, plugins: [{ id: 'web', max_results: 3 }] }],
  ['openrouter', thinking({ budget_tokens: 3000 }), { ...sampling, max_tokens: 7096, reasoning: { max_tokens: 3000 } }],
  ['openrouter', thinking({ effort: 'low' }), { ...sampling, reasoning: { effort: 'low' } }],
  ['anthropic', {}, sampling],
  ['anthropic', thinking({ effort: 'low' }), { max_tokens: 2000, thinking: { type: 'enabled', budget_tokens: 1024 } }],
  ['anthropic', thinking(), { max_tokens: 8192, thinking: { type: 'enabled', budget_tokens: 4096 } }],
  ['gemini', {}, { generationConfig: { temperature: 0.5, topP: 0.9, maxOutputTokens: 2000 } }],
])('%s with %j', async (provider, request, expected) => {
  expect(await settingsOf({ provider, ...sampling }, request)).toEqual(expected);
});

test.each([
  ['openai', {}, { store: false }],
  ['openai', { onText() {} }, { stream: true, store: false }],
  ['local', { onText() {} }, { stream: true, stream_options: { include_usage: true } }],
  ['anthropic', {}, { max_tokens: 4096 }],
  ['gemini', thinking({ effort: 'xhigh' }), { generationConfig: { thinkingConfig: { thinkingLevel: 'high' } } }],
  ['gemini', thinking({ budget_tokens: 500 }), { generationConfig: { thinkingConfig: { thinkingBudget: 500 } } }],
  ['gemini', { webSearch }, { generationConfig: {}, tools: [{ googleSearch: {} }] }],
])('%s sends no sampling of its own with %j', async (provider, request, expected) => {
  expect(await settingsOf({ provider }, request)).toEqual(expected);
});

test.each([
  ['low', 1024, 2000],
  ['medium', 8192, 12_288],
  ['xhigh', 24_576, 28_672],
])(
  'Gemini 2.5 gets a budget for the effort %s, and room to answer',
  async (effort, thinkingBudget, maxOutputTokens) => {
    const choice = { provider: 'gemini', name: 'gemini-2.5-flash', max_tokens: 2000 };
    expect(await settingsOf(choice, thinking({ effort }))).toEqual({
      generationConfig: { maxOutputTokens, thinkingConfig: { thinkingBudget } },
    });
  },
);

test.each(['local', 'openai', 'zai'])(
  '%s opens with a user turn when there is only a system message',
  async (provider) => {
    const { messages, input } = await bodyOf({ provider }, { system: 'Mind the service.', messages: [] });
    expect((messages ?? input).map(({ role }) => role)).toEqual(['system', 'user']);
  },
);

test('a Claude model that takes no budget gets the effort', async () => {
  expect(await settingsOf({ provider: 'anthropic', name: 'claude-opus-5-5' }, thinking({ effort: 'high' }))).toEqual({
    max_tokens: 20480,
    thinking: { type: 'adaptive' },
    output_config: { effort: 'high' },
  });
});

test("Anthropic's web search gets every option", async () => {
  expect((await bodyOf({ provider: 'anthropic' }, { webSearch })).tools).toEqual([
    {
      type: 'web_search_20250305',
      name: 'web_search',
      max_uses: 3,
      allowed_domains: ['example.com'],
      user_location: { type: 'approximate', city: 'Oslo' },
    },
  ]);
});

test('an older Gemini does not lose its tools to web search in silence', async () => {
  await expect(bodyOf({ provider: 'gemini', name: 'gemini-2.5-pro' }, { webSearch, tools: [lookup] })).rejects.toThrow(
    'before Gemini 3',
  );
});

test('each protocol gets the system text and the tool choice in its own way', async () => {
  const request = { system: 'Be brief.', tools: [lookup], toolChoice: 'required' };
  expect(await bodyOf({ provider: 'openai', name: 'gpt-5' }, request)).toMatchObject({
    input: [
      { role: 'system', content: 'Be brief.' },
      { role: 'user', content: [{ text: 'Hello' }] },
    ],
    tools: [{ ...lookup, strict: false }],
    tool_choice: 'required',
  });
  expect(await bodyOf({ provider: 'anthropic' }, request)).toMatchObject({
    system: [{ text: 'Be brief.' }],
    tools: [{ name: 'lookup', input_schema: lookup.parameters }],
    tool_choice: { type: 'any' },
  });
  expect(await bodyOf({ provider: 'gemini' }, request)).toMatchObject({
    systemInstruction: { parts: [{ text: 'Be brief.' }] },
    tools: [{ functionDeclarations: [lookup] }],
    toolConfig: { functionCallingConfig: { mode: 'ANY' } },
  });
});

test.each([
  ['zai', 'Think hard\n\nFour'],
  ['local', 'Four'],
])('%s shows reasoning as %j, streamed or not', async (provider, text) => {
  const { ask } = await scripted({ reasoning: 'Think hard', text: 'Four' }, { provider });
  const shown = [];
  expect((await ask(thinking())).message.text).toBe(text);
  expect((await ask({ ...thinking(), onText: (piece) => shown.push(piece) })).message.text).toBe(text);
  expect(shown.join('')).toBe(text);
});
