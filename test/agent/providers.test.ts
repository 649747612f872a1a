import { expect } from 'vitest';
import { callTool, endless, refuse, respondWith, say } from '../support/model-script.ts';
import { ask, batch, conversationsOf, probe, settle, start, systemOf, test } from './support.ts';

const env = { OPENAI_API_KEY: 'key-o-1234', ANTHROPIC_API_KEY: 'key-a-1234', GOOGLE_API_KEY: 'key-g-1234' };
const steps = [probe, { id: 'other', run: 'true' }];

/** Nothing but the cache marks may differ between a request and the start of the next. */
const unmarked = ({ text }) => text.replaceAll(',"cache_control":{"type":"ephemeral"}', '').replace(/[\]}]+$/, '');

test.for(['openai', 'anthropic', 'gemini'])(
  '%s accepts every kind of turn, and each request extends the one before',
  async (provider, { box, agent }) => {
    const twice = { calls: ['probe', 'other'].map((name) => ({ name, id: 'same' })) };
    const cut = { ...callTool('probe'), cut: true };
    const odd = [say('Hm.'), twice, twice, callTool('no such tool!'), cut, say(''), batch('probe', 'probe')];
    const last = { ...settle(), tokens: { prompt: 900, cached: 800 } };
    const llm = { provider, model: 'big', stream: true, thinking: { enabled: true }, max_tokens: 500 };
    const model = await agent([...odd, last], { steps, env, llm });
    await box.succeeds(start);

    expect(box.lines('tally')).toHaveLength(2);
    expect(model.requests.map(({ protocol }) => protocol)).toEqual(
      Array(8).fill(provider === 'openai' ? 'responses' : provider),
    );
    for (const [index, request] of model.requests.entries()) {
      expect(request.text).not.toMatch(/"stream"|thinking|reasoning/i);
      expect(request.text.includes('cache_control')).toBe(provider === 'anthropic');
      if (index > 0) expect(unmarked(request)).toContain(unmarked(model.requests[index - 1]));
    }
    const [{ messages, usage }] = await conversationsOf(box);
    const tokens = { promptTokens: 900, cachedTokens: 800, completionTokens: 10, totalTokens: 910 };
    expect(messages.at(-2).metadata).toEqual({ provider, model: 'big', ...tokens });
    expect(usage).toEqual({ promptTokens: 1600, cachedTokens: 800, completionTokens: 80, totalTokens: 1680 });
  },
);

test('one transcript serves each provider in turn, across a suspension', async ({ box, agent }) => {
  const down = refuse(401, 'bad key');
  const signed = { calls: [{ name: 'probe', signature: 'signed-by-gemini' }] };
  const script = [signed, down, batch('probe', 'other'), down, ask('Go?'), settle()];
  const chain = ['gemini', 'anthropic', 'openai'].map((provider, index) => ({ provider, name: `m${index}` }));
  const llm = { model: [chain[0], { ...chain[1], temperature: 0.9 }, chain[2]], temperature: 0.1 };
  const model = await agent(script, { steps, env, llm });
  await box.succeeds(start);
  await box.succeeds(box.decision('complete', 'ask_user', '--input', 'answer=yes'));
  await box.reaches('succeeded');

  const seen = model.requests.map(({ protocol, text, body }) => [
    protocol,
    (body.generationConfig ?? body).temperature,
    text.includes('signed-by-gemini'),
  ]);
  expect(seen).toEqual([
    ['gemini', 0.1, false],
    ['gemini', 0.1, true],
    ['anthropic', 0.9, false],
    ['anthropic', 0.9, false],
    ['responses', 0.1, false],
    ['gemini', 0.1, true],
  ]);
  const [{ messages }] = await conversationsOf(box);
  expect(messages.flatMap(({ metadata }) => metadata?.model ?? [])).toEqual(['m0', 'm1', 'm2', 'm0']);
});

test('malformed and endless replies leave no trace in the transcript', async ({ box, agent }) => {
  const chain = ['first', 'second'].map((name) => ({ provider: 'local', name }));
  const script = [respondWith(200, '{"choices":'), endless(' '.repeat(65_536)), callTool('probe', '{"a":'), settle()];
  const model = await agent(script, { llm: { model: chain } });
  await box.succeeds(start);
  expect(model.results()).toEqual([expect.stringMatching(/^Error: could not decode arguments/)]);
  expect((await box.status()).agent.turns).toBe(2);
});

test('a missing key is named, with the entry that binds it', async ({ box, agent }) => {
  const model = await agent([], { llm: { provider: 'anthropic', model: 'big' } });
  const { stderr } = await box.fails(start, { env: { ANTHROPIC_API_KEY: 'not-bound' } });
  expect(stderr).toContain('secrets: [{name: ANTHROPIC_API_KEY, provider: env, key: ANTHROPIC_API_KEY}]');
  expect(model.requests).toEqual([]);
});

test('no part of a secret is sent or stored, wherever it turns up', async ({ box, agent }) => {
  const secret = 'sk-first-half/second-half';
  const options = { env: { TOKEN: secret } };
  const leak = { id: 'leak', run: 'printf "%052d%s%060d" 0 "$KEY" 0; echo "$KEY" >&2; exit 1', output: 'SEEN' };
  const script = [
    callTool('leak'),
    settle('completed', 'a', secret),
    ask(`Is it ${secret}?`),
    settle('failed', 'a', secret),
  ];
  const model = await agent(script, {
    secrets: [{ name: 'KEY', provider: 'env', key: 'TOKEN' }],
    llm: { system: 'Use ${KEY}.', api_key_name: 'KEY', observation_max_bytes: 134 },
    tasks: [{ name: 'a', description: 'Keep ${KEY}.', verify: 'echo "$KEY"; false' }],
    steps: [leak],
  });
  await box.succeeds(start, options);
  await box.succeeds(box.decision('complete', 'ask_user', '--input', `answer=${secret}`), options);
  await box.reaches('failed');

  expect(model.requests[3].headers.authorization).toBe(`Bearer ${secret}`);
  expect(systemOf(model.requests[3])).toMatch(/^Use \*+\.[\s\S]*Keep \*+\.[\s\S]*A: \*+/);
  const shown = JSON.stringify([await conversationsOf(box), await box.status()]);
  expect(shown + model.requests.map(({ text }) => text).join()).not.toContain('sk-first');
  expect(box.storedWith('sk-first')).toEqual([]);
});

test("opencode gets one session id for a run's conversation, across a wait, and another for the next run", async ({
  box,
  agent,
}) => {
  const llm = { provider: 'opencode', model: 'big' };
  const model = await agent([ask('Go?'), settle(), settle()], { llm, env: { OPENCODE_API_KEY: 'key-c-1234' } });
  await box.succeeds(start);
  await box.succeeds(box.decision('complete', 'ask_user', '--input', 'answer=yes'));
  await box.reaches('succeeded');
  await box.succeeds(['start', start.at(-1)]);
  const [first, resumed, other] = model.requests.map(({ headers }) => headers['x-opencode-session']);
  expect(first).toMatch(/^\w{32}$/);
  expect([resumed === first, other === first]).toEqual([true, false]);
});
