import { afterEach, describe, expect, test, vi } from 'vitest';
import { refuse, respondWith, say } from '../../test/support/model-script.ts';
import { clients, KEY, lookup, scripted, serve } from './models.fixture.ts';
import { post } from './post.ts';

afterEach(() => vi.unstubAllEnvs());

describe.each(clients)('%s', (provider) => {
  const tokens = { prompt: 70, completion: 5, cached: 40 };
  const usage = { promptTokens: 70, completionTokens: 5, totalTokens: 75, cachedTokens: 40 };

  test('a reply becomes plain JSON with its author, calls and tokens', async () => {
    const { ask, requests } = await scripted(
      [{ text: 'One moment.', calls: [{ name: 'lookup', args: { part: 'bolt' } }], tokens }],
      { provider },
    );
    const { message, cutOff } = await ask({ tools: [lookup] });
    expect(message).toMatchObject({
      text: 'One moment.',
      calls: [{ name: 'lookup', arguments: '{"part":"bolt"}' }],
      provider,
      usage,
    });
    expect(JSON.parse(JSON.stringify(message))).toStrictEqual(message);
    expect(cutOff).toBeUndefined();
    expect(requests[0].body).not.toHaveProperty('stream');
  });

  test('a stream gives its text piece by piece', async () => {
    const { ask } = await scripted([{ text: 'é one two', tokens }], { provider });
    const shown = [];
    const { message } = await ask({ onText: (text) => shown.push(text) });
    expect(shown).toEqual(['é ', 'one ', 'two']);
    expect(message).toMatchObject({ text: 'é one two', usage });
  });

  test.each([false, true])('a reply that hit the token cap says so (stream: %s)', async (streams) => {
    const { ask } = await scripted([{ text: 'Half', cut: true }], { provider });
    expect((await ask({ onText: streams ? () => {} : undefined })).cutOff).toContain('max_tokens');
  });

  test('a key never follows a redirect to another origin', async () => {
    const other = await serve([say('taken')]);
    const redirect = ({ path }) => respondWith(307, '', { location: other.url + path });
    const { ask, requests } = await scripted(redirect, { provider, api_key_name: 'OPENAI_API_KEY' });
    await expect(ask()).rejects.toThrow(`a redirect (status 307) to ${other.url}`);
    expect([requests.length, other.requests.length]).toEqual([1, 0]);
  });

  test('a key that the provider quotes is in no error or report', async () => {
    const script = [refuse(500, `oops ${KEY}`), refuse(401, `${'x'.repeat(1945)} ${KEY}`)];
    const { ask, reports } = await scripted(script, { provider, api_key_name: 'OPENAI_API_KEY' });
    const error = await ask().catch((thrown) => thrown);
    expect(error.message).toContain('API error (status 401)');
    expect(reports).toEqual([expect.stringContaining('oops *******')]);
    expect(error.message + error.causes[0].fault.stack).not.toContain('sk-t');
  });
});

describe('endpoints and keys', () => {
  const bearer = (name: string) => ({ authorization: `Bearer value-of-${name}` });
  const variables = new Map(
    ['OPENAI', 'OPENROUTER', 'ZAI', 'OPENCODE', 'ANTHROPIC', 'GOOGLE'].map((name) => [
      `${name}_API_KEY`,
      `value-of-${name}\n`,
    ]),
  );

  test.each([
    ['openai', 'https://api.openai.com/v1/responses', bearer('OPENAI')],
    ['openrouter', 'https://openrouter.ai/api/v1/chat/completions', bearer('OPENROUTER')],
    ['glm', 'https://api.z.ai/api/paas/v4/chat/completions', bearer('ZAI')],
    ['opencode', 'https://opencode.ai/zen/go/v1/chat/completions', bearer('OPENCODE')],
    ['ollama', 'http://localhost:11434/v1/chat/completions', {}],
    [
      'anthropic',
      'https://api.anthropic.com/v1/messages',
      { 'x-api-key': 'value-of-ANTHROPIC', 'anthropic-version': '2023-06-01' },
    ],
    [
      'google',
      'https://generativelanguage.googleapis.com/v1beta/models/m:generateContent',
      { 'x-goog-api-key': 'value-of-GOOGLE' },
    ],
  ])('%s has its own URL and key by default', async (provider, url, headers) => {
    const urls = [];
    const divert = (target: URL, outgoing) => {
      urls.push(target.href);
      return post(new URL(target.pathname, server.url), outgoing);
    };
    const server = await scripted(
      [say('Hi')],
      { provider, name: 'm', base_url: undefined },
      { variables, post: divert },
    );
    await server.ask();
    expect(urls).toEqual([url]);
    expect(server.requests[0].headers).toMatchObject(headers);
    expect(server.requests[0].headers.authorization).toBe(headers.authorization);
  });

  test.each([
    ['openai', 'OPENAI_API_KEY'],
    ['anthropic', 'ANTHROPIC_API_KEY'],
    ['gemini', 'GOOGLE_API_KEY'],
  ])("%s does not take the engine's own key, and shows how to bind one", async (provider, name) => {
    for (const variable of [name, 'GOOGLE_GENERATIVE_AI_API_KEY']) vi.stubEnv(variable, 'from-the-engine');
    const { ask, requests } = await scripted([say('Hi')], { provider }, { variables: new Map() });
    await expect(ask()).rejects.toThrow(`secrets: [{name: ${name}, provider: env, key: ${name}}]`);
    expect(requests).toEqual([]);
  });

  test.each([
    [{ provider: '' }, 'provider resolved to an empty value'],
    [{ name: '' }, 'model resolved to an empty value'],
    [{ provider: 'acme' }, 'invalid provider "acme"'],
    [{ base_url: '${GATEWAY}/v1' }, 'base_url must be an http or https URL, not "${GATEWAY}/v1"'],
    [{ api_key_name: 'TWO_LINES' }, 'the API key in TWO_LINES holds a line break'],
  ])('%o is refused before any request', async (choice, message) => {
    const { ask, requests } = await scripted([], choice, { variables: new Map([['TWO_LINES', 'a\nb']]) });
    await expect(ask()).rejects.toThrow(message);
    expect(requests).toEqual([]);
  });

  test('a redirect within the origin is followed, but not for ever', async () => {
    const moved = respondWith(308, '', { location: '/new/chat/completions' });
    const once = await scripted([moved, say('Hi')]);
    expect((await once.ask()).message.text).toBe('Hi');
    expect(once.requests[1]).toMatchObject({ path: '/new/chat/completions', text: once.requests[0].text });
    await expect((await scripted(moved)).ask()).rejects.toThrow('was not followed');
  });

  test('a user and password in base_url become basic authentication', async () => {
    const server = await serve([say('Hi')]);
    await (await scripted([], { base_url: server.url.replace('//', '//me:p%40ss@') })).ask();
    expect(server.requests[0].headers.authorization).toBe(`Basic ${btoa('me:p@ss')}`);
  });

  test("Gemini's model name stays in the path", async () => {
    const { ask, requests } = await scripted([say('Hi')], { provider: 'gemini', name: 'a?b#c' });
    await ask();
    expect(requests[0].path).toBe('/models/a%3Fb%23c:generateContent');
  });
});
