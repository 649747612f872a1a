import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { callTool, respondWith, say } from '../../test/support/model-script.ts';
import { clients, lookup, scripted, serve, user } from './models.fixture.ts';

const resultsOf = (message) => message.calls.map(({ id }) => ({ role: 'tool', callId: id, text: `result of ${id}` }));

const anyId = fc.constantFrom('a', 'call_1', 'call_2', 'functions.lookup:0', 'x'.repeat(90), '');
const anyCall = fc.record({
  id: anyId,
  name: fc.constantFrom('lookup', 'no such tool!', ''),
  arguments: fc.constantFrom(
    '{}',
    '',
    '[1]',
    '{"part": ',
    '{"__proto__":{"a":1}}',
    `{"a":${'['.repeat(9000)}${']'.repeat(9000)}}`,
  ),
});
const anyMessage = fc.oneof(
  fc.constant(user('Go on \ud83d')),
  fc.record({ role: fc.constant('tool'), callId: anyId, text: fc.constant('seen') }),
  fc.record({
    role: fc.constant('assistant'),
    text: fc.constantFrom('', ' \n', 'Hm.'),
    calls: fc.array(anyCall, { maxLength: 3 }),
    provider: fc.constant('zai'),
    thoughts: fc.constant([{ text: 'unsigned' }]),
  }),
);

describe.each(clients)('%s', (provider) => {
  test('accepts any history that another model left', async () => {
    const { ask, refusals, requests } = await scripted(say('Hi'), { provider });
    const accepts = async (messages) => {
      await ask({ system: 'Work.', messages, tools: [lookup] });
    };
    await fc.assert(fc.asyncProperty(fc.array(anyMessage, { maxLength: 8 }), accepts), {
      seed: 7,
      numRuns: 60,
      endOnFailure: true,
    });
    expect(refusals).toEqual([]);
    expect(requests.filter(({ text }) => text.includes('\\ud83d'))).toEqual([]);
  });

  test('each request repeats the one before, even from a stored copy', async () => {
    const { ask, requests } = await scripted(
      { calls: [{ name: 'lookup', id: 'same', args: { z: 1, a: 2 } }] },
      { provider },
    );
    const messages = [];
    for (let turn = 0; turn < 4; turn += 1) {
      const { message } = await ask({ system: 'Work.', messages: structuredClone(messages), tools: [lookup] });
      messages.push(message, ...resultsOf(message));
    }
    const sent = requests.map(({ text }) => {
      const { messages, contents, input, ...rest } = JSON.parse(text, (key, value) =>
        key === 'cache_control' ? undefined : value,
      );
      return JSON.stringify([rest, ...(messages ?? contents ?? input)]).slice(0, -1);
    });
    for (let turn = 1; turn < 4; turn += 1) expect(sent[turn].startsWith(`${sent[turn - 1]},`)).toBe(true);
  });

  test('what is kept from earlier requests never changes what is sent', async () => {
    const long = await scripted(say('Hi'), { provider });
    const anyEdit = fc.record({ at: fc.nat(), removed: fc.nat(1), added: fc.array(anyMessage, { maxLength: 3 }) });
    const matchesNewClient = async (start, edits) => {
      const messages = [...start];
      for (const { at, removed, added } of edits) {
        messages.splice(at % (messages.length + 1), removed, ...added);
        const fresh = await scripted(say('Hi'), { provider });
        for (const { ask } of [long, fresh]) await ask({ system: 'Work.', messages, tools: [lookup] });
        expect(long.requests.at(-1).text).toBe(fresh.requests[0].text);
      }
    };
    const anyStart = fc.array(anyMessage, { minLength: 20, maxLength: 30 });
    const property = fc.asyncProperty(anyStart, fc.array(anyEdit, { minLength: 5, maxLength: 5 }), matchesNewClient);
    await fc.assert(property, { seed: 7, numRuns: 6, endOnFailure: true });
  });

  test('an old result that is replaced by its summary is sent as the summary', async () => {
    const { ask, requests } = await scripted(callTool('lookup'), { provider });
    const messages = [];
    for (let turn = 0; turn < 6; turn += 1) {
      if (turn === 5) messages[1] = { ...messages[1], text: 'summary' };
      const { message } = await ask({ system: 'Work.', messages, tools: [lookup] });
      messages.push(message, ...resultsOf(message));
    }
    expect(requests[5].text.match(/summary|result of/g)).toEqual(['summary', ...Array(4).fill('result of')]);
  });

  test('everything sent is masked', async () => {
    const mask = (text: string) => text.replaceAll('86753090', '*******');
    const { ask, requests } = await scripted([say('Hi')], { provider }, { mask });
    const call = { id: 'id86753090', name: 'f86753090', arguments: '{"86753090":[86753090,"\\u00386753090"]}' };
    await ask({
      system: 's 86753090',
      tools: [
        {
          name: 'f',
          description: 'd 86753090',
          parameters: { type: 'object', properties: { a: { type: 'string', description: '86753090' } } },
        },
      ],
      webSearch: { enabled: true, user_location: { city: '86753090' } },
      messages: [
        user('u 86753090'),
        { role: 'assistant', text: 'a 86753090', calls: [call] },
        { role: 'tool', callId: call.id, text: 'r 86753090' },
      ],
    });
    expect(requests[0].text).not.toContain('6753090');
    for (const kept of ['s', 'd', 'u', 'a', 'r']) expect(requests[0].text).toContain(`${kept} *******`);
  });
});

test('a message is masked once, however often it is sent', async () => {
  const masked = [];
  const { ask } = await scripted(say('Hi'), {}, { mask: (text) => (masked.push(text) ? text : '') });
  const messages = [user('first')];
  await ask({ messages });
  await ask({ messages: [...messages, user('second')] });
  expect(masked).toEqual(['first', 'second']);
});

test("Anthropic's breakpoints follow the tools, the system text, the last request and this one", async () => {
  const { ask, requests } = await scripted(callTool('lookup'), { provider: 'anthropic' });
  const messages = [];
  for (let turn = 0; turn < 4; turn += 1) {
    const { message } = await ask({ system: 'Work.', messages, tools: [{ ...lookup, name: 'first' }, lookup] });
    messages.push(message, ...resultsOf(message));
  }
  const { tools, system, messages: turns } = requests[3].body;
  const marked = (blocks) => blocks.flatMap((block, index) => (block.cache_control ? index : []));
  expect([marked(tools), marked(system), marked(turns.map(({ content }) => content.at(-1)))]).toEqual([
    [1],
    [0],
    [4, 6],
  ]);
});

test("Gemini gets its own signatures back, and no other model's", async () => {
  const first = await scripted({ calls: [{ name: 'lookup', signature: 'c2lnbmVk' }] }, { provider: 'gemini' });
  const { message } = await first.ask({ tools: [lookup] });
  const request = {
    messages: [user('Go'), JSON.parse(JSON.stringify(message)), ...resultsOf(message)],
    tools: [lookup],
  };
  await first.ask(request);
  expect(first.requests[1].body.contents[1].parts[0].thoughtSignature).toBe('c2lnbmVk');
  for (const choice of [{ provider: 'gemini', name: 'gemini-3-flash' }, { provider: 'local' }]) {
    const other = await scripted(say('Hi'), choice);
    await other.ask(request);
    expect(other.requests[0].text).not.toContain('c2lnbmVk');
  }
});

test.each([
  [
    'anthropic',
    true,
    { content: [{ type: 'thinking', thinking: 'Hmm', signature: 'signed:Hmm' }, { type: 'tool_use' }] },
  ],
  ['anthropic', false, { content: [{ type: 'tool_use' }] }],
  ['opencode', false, { reasoning_content: 'Hmm' }],
])('%s (thinking: %s) gets back the reasoning that it needs', async (provider, enabled, expected) => {
  const { ask, requests } = await scripted({ ...callTool('lookup'), reasoning: 'Hmm' }, { provider });
  const request = { tools: [lookup], thinking: { enabled } };
  const { message } = await ask(request);
  await ask({ ...request, messages: [user('Go'), message, ...resultsOf(message)] });
  expect(requests[1].body.messages[1]).toMatchObject(expected);
});

test('Gemini gets its signatures back through OpenRouter, in every later request', async () => {
  const format = 'google-gemini-v1';
  const signed = { type: 'reasoning.encrypted', format, id: 'a', index: 0, data: 'c2lnbmVk' };
  const unsigned = { type: 'reasoning.text', format, text: 'Hmm' };
  const telling = { ...unsigned, text: 'It is hunter2', signature: 'dGVsbGluZw' };
  const tool_calls = [{ id: 'a', type: 'function', function: { name: 'lookup', arguments: '{}' } }];
  const message = {
    role: 'assistant',
    content: null,
    tool_calls,
    reasoning_details: [unsigned, null, telling, signed],
  };
  const first = respondWith(200, { choices: [{ message, finish_reason: 'tool_calls' }] });
  const mask = (text: string) => text.replaceAll('hunter2', '*******');
  const choice = { provider: 'openrouter', name: 'google/gemini-3-pro' };
  const { ask, requests } = await scripted([first, ...Array(3).fill(callTool('lookup'))], choice, { mask });
  const messages = [user('Go')];
  for (let turn = 0; turn < 4; turn += 1) {
    const reply = JSON.parse(JSON.stringify((await ask({ messages, tools: [lookup] })).message));
    messages.push(reply, ...resultsOf(reply));
  }
  for (const { body } of requests.slice(1)) expect(body.messages[1].reasoning_details).toEqual([signed]);

  const other = await scripted(say('Hi'), { ...choice, name: 'qwen/qwen3-coder' });
  await other.ask({ messages, tools: [lookup] });
  expect(other.requests[0].text).not.toContain('reasoning_details');
});

test.each(['openrouter', 'zai', 'opencode'])('%s is never sent the system text alone', async (provider) => {
  const { ask, requests } = await scripted(callTool('lookup'), { provider });
  await ask({ system: 'Work.', messages: [], tools: [lookup] });
  expect(requests[0].body.messages.map(({ role }) => role)).toEqual(['system', 'user']);
});

describe('the stand-in servers refuse', () => {
  const text = { role: 'user', content: [{ type: 'text', text: 'Go' }] };
  const turn = { role: 'user', parts: [{ text: 'Go' }] };
  const gemini = '/models/m:generateContent';

  test.each([
    ['/chat/completions', [text, { role: 'tool', tool_call_id: 'a' }], 'answers no call'],
    [
      '/chat/completions',
      [{ role: 'assistant', tool_calls: [{ id: 'a', function: { name: 'f', arguments: '{}' } }] }, text],
      'no result',
    ],
    ['/v1/messages', [{ role: 'user', content: [{ type: 'tool_result', tool_use_id: 'a' }] }], 'answers no call'],
    [
      '/v1/messages',
      [text, { role: 'assistant', content: [{ type: 'tool_use', id: 'a', name: 'f', input: {} }] }],
      'no result',
    ],
    ['/v1/messages', [{ ...text, role: 'assistant' }], "not the user's"],
    [gemini, [{ role: 'user', parts: [{ functionResponse: { name: 'f' } }] }], 'answer no call'],
    [gemini, [turn, { role: 'model', parts: [{ functionCall: { name: 'f', args: {} } }] }], 'no result'],
    [gemini, [{ ...turn, role: 'model' }], "not the user's"],
  ])('%s %j', async (path, messages, reason) => {
    const { url, refusals } = await serve(say('Hi'));
    const response = await fetch(url + path, {
      method: 'POST',
      body: JSON.stringify({ messages, contents: messages, max_tokens: 1 }),
    });
    expect(response.status).toBe(400);
    expect(refusals).toEqual([expect.stringContaining(reason)]);
  });
});
