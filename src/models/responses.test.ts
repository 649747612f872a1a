import { expect, test } from 'vitest';
import { callTool, refuse, respondWith, say, streamOf } from '../../test/support/model-script.ts';
import { lookup, scripted, user } from './models.fixture.ts';
import { post } from './post.ts';

const gpt = { provider: 'openai', name: 'gpt-5.6' };
const resultOf = ({ calls }) => ({ role: 'tool', callId: calls[0].id, text: 'in stock' });

test('reasoning goes back encrypted, beside its call, to the model that wrote it and no other', async () => {
  const { ask, requests } = await scripted(
    [{ reasoning: 'Hm', text: 'Looking.', ...callTool('lookup') }, say('Yes')],
    gpt,
  );
  const { message } = await ask({ tools: [lookup] });
  const messages = [user('Hello'), JSON.parse(JSON.stringify(message)), resultOf(message)];
  await ask({ messages, tools: [lookup] });
  expect(requests[1].body).toMatchObject({ store: false, include: ['reasoning.encrypted_content'] });
  expect(requests[1].body.input.slice(1)).toEqual([
    { type: 'reasoning', id: 'rs_1', summary: [], encrypted_content: btoa('Hm') },
    { role: 'assistant', content: 'Looking.', phase: 'commentary' },
    { type: 'function_call', call_id: 'id_1', name: 'lookup', arguments: '{}' },
    { type: 'function_call_output', call_id: 'id_1', output: 'in stock' },
  ]);

  const other = await scripted([say('Yes')], { ...gpt, name: 'gpt-5.5' });
  await other.ask({ messages, tools: [lookup] });
  expect(other.requests[0].text).not.toMatch(/rs_1|phase/);
});

test('a conversation that was held through Chat Completions carries on', async () => {
  const calls = [{ id: 'call_abc', name: 'lookup', arguments: '{"part":"bolt"}' }];
  const stored = { role: 'assistant', text: '', calls, provider: 'openai', model: 'gpt-5.6' };
  const { ask, requests } = await scripted([say('Yes')], gpt);
  expect((await ask({ messages: [stored, resultOf(stored)], tools: [lookup] })).message.text).toBe('Yes');
  expect(requests[0].body.input.map(({ role, type }) => role ?? type)).toEqual([
    'user',
    'function_call',
    'function_call_output',
  ]);
});

test.each([
  [404, 'not found'],
  [405, 'method not allowed'],
  [501, 'not implemented'],
  [400, 'this model does not support the Responses API'],
])('a server that answers %i "%s" is spoken to through Chat Completions from then on', async (status, text) => {
  const chatOnly = ({ protocol }) => (protocol === 'responses' ? refuse(status, text) : say('Hi there'));
  const { ask, requests, clock } = await scripted(chatOnly, gpt);
  expect((await ask({ onText() {} })).message).toMatchObject({ text: 'Hi there', usage: { promptTokens: 100 } });
  await ask({ tools: [lookup] });
  expect(requests.map(({ path }) => path)).toEqual(['/responses', '/chat/completions', '/chat/completions']);
  expect(requests[2].body).toEqual({
    model: 'gpt-5.6',
    messages: [{ role: 'user', content: 'Hello' }],
    tools: [{ type: 'function', function: lookup }],
    tool_choice: 'auto',
  });
  expect(clock.waits).toEqual([]);
});

test('a 404 from OpenAI itself, or from a server that has answered before, is the error', async () => {
  const divert = (target: URL, outgoing) => post(new URL(target.pathname, own.url), outgoing);
  const own = await scripted(refuse(404, 'no such model'), { ...gpt, base_url: undefined }, { post: divert });
  await expect(own.ask()).rejects.toThrow('no such model');
  expect(own.requests).toHaveLength(1);

  const gateway = await scripted([say('Hi'), refuse(404, 'retired')], gpt);
  await gateway.ask();
  await expect(gateway.ask()).rejects.toThrow('retired');
  expect(gateway.requests).toHaveLength(2);
});

const tooLong = { code: 'context_length_exceeded', message: 'Too long.' };

test.each([
  ['an error event', streamOf([{ type: 'error', sequence_number: 0, param: null, ...tooLong }]), () => {}],
  [
    'a failed stream',
    streamOf([{ type: 'response.failed', sequence_number: 0, response: { error: tooLong } }]),
    () => {},
  ],
  ['a failed response', respondWith(200, { status: 'failed', error: tooLong, output: [] }), undefined],
])('an overflow in %s is compacted, not retried', async (_name, reply, onText) => {
  const { ask, clock, requests } = await scripted([reply, say('Hi')], gpt);
  await ask({ onText }, async () => ({ messages: [user('Short')] }));
  expect(requests[1].text).toContain('Short');
  expect(clock.waits).toEqual([]);
});

test('a refusal is not taken for an answer', async () => {
  const content = [{ type: 'refusal', refusal: 'I cannot help.' }];
  const { ask } = await scripted(
    [respondWith(200, { output: [{ type: 'message', id: 'm', role: 'assistant', content }] })],
    gpt,
  );
  expect((await ask()).cutOff).toContain('refused');
});
