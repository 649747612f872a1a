import { expect, test, vi } from 'vitest';
import { openaiChunk } from '../../test/support/model-openai.ts';
import { dropConnection, eventText, hang, refuse, respondWith, say } from '../../test/support/model-script.ts';
import { systemClock } from '../process/clock.ts';
import { Failure } from '../values/failure.ts';
import { clients, scripted } from './models.fixture.ts';

const transport = [1000, 2000, 4000];
const bothLayers = [...transport, 1000, ...transport, 2000, ...transport];

test.each(clients)('%s makes four tries in each of three attempts, and none of its own', async (provider) => {
  const { ask, requests, clock } = await scripted(refuse(503, 'down'), { provider });
  await expect(ask()).rejects.toThrow(/API error \(status 503\): .*down/);
  expect(requests).toHaveLength(12);
  expect(clock.waits).toEqual(bothLayers);
  expect(clock.deadlines.size).toBe(0);
});

test('rate limits, server errors and network failures share one backoff', async () => {
  const { ask, clock, requests } = await scripted([
    refuse(429, 'slow'),
    refuse(500, 'oops'),
    dropConnection,
    say('Hi'),
  ]);
  expect((await ask()).message.text).toBe('Hi');
  expect(clock.waits).toEqual(transport);
  expect(new Set(requests.map(({ text }) => text)).size).toBe(1);
});

test.each([400, 401, 403, 404, 422, 501, 505])('status %i is not retried', async (status) => {
  const { ask, requests } = await scripted(refuse(status, 'no'));
  await expect(ask()).rejects.toThrow(`API error (status ${status})`);
  expect(requests).toHaveLength(1);
});

test('an overloaded provider gets the three attempts', async () => {
  const { ask, clock } = await scripted(refuse(529, 'overloaded'), { provider: 'anthropic' });
  await expect(ask()).rejects.toThrow('status 529');
  expect(clock.waits).toEqual([1000, 2000]);
});

test('Retry-After lengthens a wait in either layer, and never shortens it', async () => {
  const after = (value: string) => refuse(429, 'slow', { 'retry-after': value });
  const script = [after('Tue, 01 Jan 2030 00:00:07 GMT'), after('0'), after('soon'), after('45'), say('Hi')];
  const { ask, clock } = await scripted(script);
  await ask();
  expect(clock.waits).toEqual([7000, 2000, 4000, 45_000]);
});

test('a model that asks for an hour is passed over', async () => {
  const { ask, clock } = await scripted(
    [refuse(429, 'quota', { 'retry-after': '3600' }), say('Hi')],
    [{}, { name: 'spare' }],
  );
  expect((await ask()).message.model).toBe('spare');
  expect(clock.waits).toEqual([]);
});

test('a request that gets no answer is dropped after five minutes and tried again', async () => {
  const { ask, clock, requests, reports } = await scripted([hang, say('Hi')]);
  const reply = ask();
  await vi.waitUntil(() => requests.length === 1, 30_000);
  expect([...clock.deadlines.values()]).toEqual([300_000]);
  clock.expire();
  await requests[0].closed;
  expect((await reply).message.text).toBe('Hi');
  expect(reports).toEqual([expect.stringContaining('timed out after 5 minutes of silence; trying again in 1 s')]);
});

test.each(clients)('%s: an abort cancels the request in flight, and tries no other model', async (provider) => {
  const { ask, stop, requests } = await scripted(hang, [{ provider }, {}]);
  const reply = ask();
  await vi.waitUntil(() => requests.length === 1, 30_000);
  stop();
  await expect(reply).rejects.toThrow('stopped');
  await requests[0].closed;
  expect(requests).toHaveLength(1);
});

test('an abort ends a wait between tries', async () => {
  const busy = respondWith(429, '', { 'retry-after': '200' });
  const { ask, stop, reports } = await scripted(busy, {}, { clock: systemClock });
  const reply = ask();
  await vi.waitUntil(() => reports.length === 1, 30_000);
  stop();
  await expect(reply).rejects.toThrow('stopped');
});

test("Gemini's wait is read from the body of its 429", async () => {
  const limited = (retryDelay: string) => ({
    error: {
      code: 429,
      status: 'RESOURCE_EXHAUSTED',
      details: [
        { '@type': 'type.googleapis.com/google.rpc.QuotaFailure' },
        { '@type': 'type.googleapis.com/google.rpc.RetryInfo', retryDelay },
      ],
    },
  });
  const script = [respondWith(429, limited('37s')), respondWith(429, [limited('2.5s')]), say('Hi')];
  const { ask, clock } = await scripted(script, { provider: 'gemini' });
  await ask();
  expect(clock.waits).toEqual([37_000, 2500]);
});

test('each piece of a reply starts the five minutes again', async () => {
  const responses = [];
  const { ask, clock } = await scripted([{ raw: (response) => responses.push(response.writeHead(200)) }]);
  const shown = [];
  const reply = ask({ onText: (text) => shown.push(text) });
  const response = await vi.waitUntil(() => responses[0], 30_000);
  for (const [index, content] of ['a', 'b', 'c'].entries()) {
    const [earlier] = [...clock.deadlines.keys()];
    response.write(eventText([openaiChunk({ content })]));
    await vi.waitUntil(() => shown.length > index, 30_000);
    expect([...clock.deadlines.keys()]).toHaveLength(1);
    expect([...clock.deadlines.keys()][0]).not.toBe(earlier);
  }
  response.end(eventText([openaiChunk({}, 'stop')]));
  expect((await reply).message.text).toBe('abc');
});

test('a request that may have been worked on is counted, and one that was turned down is not', async () => {
  const recorded = [];
  const meter = { admit: async () => {}, record: (_source, used) => recorded.push(used.tokens?.input) };
  const script = [hang, refuse(503, 'down'), dropConnection, respondWith(200, '{"cho'), say('Hi')];
  const { ask, clock, requests } = await scripted(script, {}, { meter });
  const reply = ask();
  await vi.waitUntil(() => requests.length === 1, 30_000);
  clock.expire();
  await reply;
  expect(recorded).toEqual([undefined, undefined, undefined, 100]);
});

test('a budget can refuse a resend, and no other model is tried', async () => {
  let calls = 0;
  const admit = async () => {
    if (calls === 2) throw new Failure('budget reached');
  };
  const { ask, requests } = await scripted(dropConnection, [{}, {}], { meter: { admit, record: () => calls++ } });
  await expect(ask()).rejects.toThrow(/^budget reached$/);
  expect([requests.length, calls]).toEqual([2, 2]);
});
