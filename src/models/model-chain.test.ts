import { expect, test, vi } from 'vitest';
import { refuse, say } from '../../test/support/model-script.ts';
import { isContextOverflow } from './errors.ts';
import { scripted, user } from './models.fixture.ts';

const three = [{ name: 'first' }, { name: 'second', provider: 'anthropic' }, { name: 'third' }];
const overflow = refuse(400, 'The prompt is too long');
const smaller = async () => ({ messages: [user('Short')] });
const seen = (requests) => requests.map(({ body, text }) => `${body.model} ${/Hello|Short/.exec(text)}`);

test('a fallback stays selected, the chain never goes back, and its error keeps every cause', async () => {
  const script = [refuse(401, 'bad key'), say('a'), say('b'), refuse(404, 'retired'), refuse(400, 'invalid')];
  const { ask, requests } = await scripted(script, three);
  expect((await ask()).message).toMatchObject({ provider: 'anthropic', model: 'second' });
  await ask();
  await expect(ask()).rejects.toThrow(
    /^all 3 models exhausted: local\/first: .*bad key.*; anthropic\/second: .*retired.*; local\/third: .*invalid/,
  );
  expect(requests.map(({ body }) => body.model)).toEqual(['first', 'second', 'second', 'second', 'third']);
});

test('a model with no key is passed over, and one that is not reached needs none', async () => {
  const { ask, reports } = await scripted([say('Hi')], [{ provider: 'openai' }, {}, { provider: 'gemini' }], {
    variables: new Map(),
  });
  expect((await ask()).message.provider).toBe('local');
  expect(reports).toEqual([expect.stringMatching(/OPENAI_API_KEY.*falling back to local\/small/)]);
});

test('an overflow is compacted and tried once more on the same model', async () => {
  const { ask, requests } = await scripted([overflow, say('a'), overflow, say('b')], three);
  await ask({}, smaller);
  await ask({}, smaller);
  expect(seen(requests)).toEqual(['first Hello', 'first Short', 'first Hello', 'first Short']);
});

test('when that fails too, the next models get the compacted request', async () => {
  const { ask, requests } = await scripted([overflow, overflow, overflow, say('Hi')], three);
  const compact = vi.fn(smaller);
  await ask({}, compact);
  expect(seen(requests)).toEqual(['first Hello', 'first Short', 'second Short', 'third Short']);
  expect(compact).toHaveBeenCalledOnce();
});

test('a request that cannot shrink goes to the next model', async () => {
  const { ask, requests } = await scripted([overflow, say('Hi')], three);
  await ask({}, async () => undefined);
  expect(seen(requests)).toEqual(['first Hello', 'second Hello']);
});

test.each([
  [400, '{"error":{"code":"context_length_exceeded"}}', true],
  [413, '{"type":"PROMPT_TOO_LONG"}', true],
  [422, '{"error":{"status":"input_too_long"}}', true],
  [400, '{"error":"Input is too long"}', true],
  [400, 'the request exceeds the available context size', true],
  [400, '{"message":"Your input exceeds the context window"}', true],
  [400, '{"error":{"message":"The input token count (9) exceeds the maximum (8)"}}', true],
  [400, '{"error":{"code":400,"type":"exceed_context_size_error","message":"no"}}', true],
  [400, '{"error":{"message":"request (5000 tokens) exceeds the available context size (4096 tokens)"}}', true],
  [400, '{"error":"The number of tokens to keep from the initial prompt is greater than the context length"}', true],
  [400, '{"error":{"code":"1261","message":"Prompt exceeds max length"}}', true],
  [413, '{"type":"error","error":{"type":"request_too_large","message":"Request exceeds the maximum size"}}', true],
  [413, '<html>413 Request Entity Too Large</html>', true],
  [400, '{"error":{"code":"1210","message":"1261 is no temperature"}}', false],
  [400, '{"error":{"message":"unknown context window"}}', false],
  [400, '{"echo":"maximum context length"}', false],
  [500, 'maximum context length', false],
])('overflow: %i %s is %s', (status, body, expected) => {
  expect(isContextOverflow(status, body)).toBe(expected);
});
