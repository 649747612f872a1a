import { describe, expect, test, vi } from 'vitest';
import { anthropicProtocol } from '../../test/support/model-anthropic.ts';
import { geminiProtocol } from '../../test/support/model-gemini.ts';
import { openaiChunk, openaiProtocol } from '../../test/support/model-openai.ts';
import { responsesProtocol } from '../../test/support/model-responses.ts';
import { endless, eventText, respondWith, say, streamOf } from '../../test/support/model-script.ts';
import { clients, lookup, scripted, user } from './models.fixture.ts';

const wires = {
  openai: responsesProtocol,
  local: openaiProtocol,
  anthropic: anthropicProtocol,
  gemini: geminiProtocol,
};

describe.each(clients)('%s', (provider) => {
  const events = wires[provider].events({
    text: 'one two',
    calls: [],
    tokens: { prompt: 1, completion: 1, cached: 0 },
  });
  const firstText = events.findIndex((event) => JSON.stringify(event).includes('one '));
  const untilFirstText = events.slice(0, firstText + 1);
  const halfBody = {
    raw: (response) => response.writeHead(200, { 'content-length': 99 }).write('{"cho', () => response.destroy()),
  };

  test.each([
    ['HTML', respondWith(200, '<html>')],
    ['nothing', respondWith(200, '')],
    ['an empty object', respondWith(200, {})],
    ['no choices', respondWith(200, { choices: [] })],
    ['half a body', halfBody],
  ])('a reply of %s gets three attempts', async (_name, reply) => {
    const { ask, clock } = await scripted(reply, { provider });
    await expect(ask()).rejects.toThrow(/reply|choices/);
    expect(clock.waits).toEqual([1000, 2000]);
  });

  test('a model that says nothing gives an empty message', async () => {
    const { ask } = await scripted([{}], { provider });
    expect((await ask()).message).toMatchObject({ text: '', calls: [] });
  });

  test('an endless reply is dropped at the size limit', async () => {
    const { ask, requests } = await scripted(endless(' '.repeat(65_536)), { provider });
    await expect(ask()).rejects.toThrow('larger than 16 MiB');
    await requests[0].closed;
    expect(requests).toHaveLength(1);
  });

  test('a stream is tried again before its first text, and fails if it just ends after it', async () => {
    const { ask, requests } = await scripted(
      [streamOf(events.slice(0, firstText)), streamOf(['{"broken']), streamOf(untilFirstText), say('Hi')],
      { provider },
    );
    const shown = [];
    await expect(ask({ onText: (text) => shown.push(text) })).rejects.toThrow(
      'the stream ended before the reply was complete',
    );
    expect(shown).toEqual(['one ']);
    expect(requests).toHaveLength(3);
  });

  test('a stream that ends after its first text is a call of unknown usage', async () => {
    const recorded = [];
    const meter = { admit: async () => {}, record: (_source, used) => recorded.push(used) };
    const { ask } = await scripted([streamOf(untilFirstText)], { provider }, { meter });
    await expect(ask({ onText() {} })).rejects.toThrow('the stream ended');
    expect(recorded).toEqual([{}]);
  });

  test.each(['deadline', 'abort'])('a stalled stream is dropped by its %s', async (cause) => {
    const { ask, clock, stop, requests } = await scripted([streamOf(untilFirstText, { stayOpen: true })], { provider });
    const reply = ask({ onText: () => setImmediate(cause === 'abort' ? stop : clock.expire) });
    await expect(reply).rejects.toThrow(cause === 'abort' ? 'stopped' : 'timed out after 5 minutes');
    await requests[0].closed;
  });

  test('an error in a stream is transient', async () => {
    const error = { type: 'error', error: { type: 'overloaded_error', message: 'busy', status: 'UNAVAILABLE' } };
    const { ask, reports } = await scripted([streamOf([error]), say('Hi')], { provider });
    expect((await ask({ onText() {} })).message.text).toBe('Hi');
    expect(reports).toEqual([expect.stringContaining('busy')]);
  });

  test('repeated and missing call ids become distinct, and unknown tools come back as calls', async () => {
    const calls = [
      { name: 'lookup', id: 'a' },
      { name: 'no such', id: 'a' },
      { name: 'lookup', id: null },
      { name: 'lookup', id: 'old' },
    ];
    const { ask } = await scripted([{ calls }], { provider });
    const messages = [
      user('Go'),
      { role: 'assistant', text: '', calls: [{ id: 'old', name: 'lookup', arguments: '{}' }] },
      { role: 'tool', callId: 'old', text: 'done' },
    ];
    const { message } = await ask({ messages, tools: [lookup] });
    expect(message.calls.map(({ name }) => name)).toEqual(['lookup', 'no such', 'lookup', 'lookup']);
    expect(new Set(['', 'old', ...message.calls.map(({ id }) => id)]).size).toBe(6);
  });
});

test.each(['openai', 'local'])('%s: arguments that do not decode come back as written', async (provider) => {
  const { ask } = await scripted([{ calls: [{ name: 'lookup', args: '{"part": ' }] }], { provider });
  expect((await ask({ tools: [lookup] })).message.calls[0].arguments).toBe('{"part": ');
});

test.each([
  [String.raw`{"part": "\u006b\u0065y\u002B\/caf\u00E9\uD83D\uDD11"}`, '{"part": "key+/café🔑"}'],
  [String.raw`{"part": "\u0022\u005c\u000A\ud83d"}`, String.raw`{"part": "\"\\\n\ud83d"}`],
  [String.raw`{"part": "\\u0041\\/", "cut": "\u0041\u00`, String.raw`{"part": "\\u0041\\/", "cut": "A\u00`],
])(
  'arguments of %s come back without needless escapes, which would hide a secret from masking',
  async (args, plain) => {
    const { ask } = await scripted([{ calls: [{ name: 'lookup', args }] }], { provider: 'local' });
    expect((await ask({ tools: [lookup] })).message.calls[0].arguments).toBe(plain);
  },
);

test.each(['openrouter', 'local'])(
  '%s: [DONE] ends a stream, with no finish reason and the connection open',
  async (provider) => {
    const { ask, requests } = await scripted(
      [streamOf([openaiChunk({ content: 'Hi' }), '[DONE]'], { stayOpen: true })],
      { provider },
    );
    expect((await ask({ onText() {} })).message.text).toBe('Hi');
    await requests[0].closed;
  },
);

test.each([
  ['a stream', streamOf([{ error: { code: 402, message: 'no credit' } }]), () => {}],
  ['a whole reply', respondWith(200, { error: { code: 402, message: 'no credit' } }), undefined],
])('the numeric code of an error inside %s can rule out a retry', async (_name, reply, onText) => {
  const { ask, requests } = await scripted(reply, { provider: 'openrouter' });
  await expect(ask({ onText })).rejects.toThrow(/status 402.*no credit/);
  expect(requests).toHaveLength(1);
});

test('an endless stream and an endless error are both bounded', async () => {
  const stream = await scripted(endless(eventText([openaiChunk({ content: 'x'.repeat(65_536) })])));
  await expect(stream.ask({ onText() {} })).rejects.toThrow('larger than 64 MiB');
  const error = await (await scripted(endless('x'.repeat(4096), 400))).ask().catch((thrown) => thrown);
  expect(error.message).toMatch(/^local\/small: API error \(status 400\): x{1,2000}\.\.\.$/);
});

test('Gemini cannot ask to be continued for ever', async () => {
  const again = respondWith(200, {
    candidates: [{ content: { parts: [] }, finishReason: 'CONTINUATION', continuationToken: 't' }],
  });
  const { ask, requests } = await scripted(again, { provider: 'gemini' });
  await expect(ask()).rejects.toThrow('unfinished after 16 requests');
  expect(requests).toHaveLength(16);
});

test('the SDK prints no warning of its own', async () => {
  const warn = vi.spyOn(console, 'warn');
  await (await scripted([say('Hi')], { provider: 'anthropic', temperature: 2 })).ask();
  expect(warn).not.toHaveBeenCalled();
  warn.mockRestore();
});

test('a character that is split between two events is shown whole', async () => {
  const deltas = ['a\ud83d', '\ude00', '\ud83d', '\ude42b'].map((content) => openaiChunk({ content }));
  const { ask } = await scripted([streamOf([...deltas, openaiChunk({}, 'stop')])]);
  const shown = [];
  await ask({ onText: (text) => shown.push(text) });
  expect(shown).toEqual(['a', '😀', '🙂b']);
});
