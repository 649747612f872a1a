import { describe, expect, test, vi } from 'vitest';
import { openaiChunk } from '../../../test/support/model-openai.ts';
import { callTool, refuse, say, streamOf } from '../../../test/support/model-script.ts';
import { emptyScope } from '../../values/scope.ts';
import { failureOf, testAttempt } from '../attempt.fixture.ts';
import { chatRun, twoModels } from './chat.fixture.ts';
import { chatCompletion } from './chat-completion.ts';

describe('output', () => {
  test.each([
    [{}, true],
    [{ stream: false }, undefined],
    [{ model: twoModels }, undefined],
  ])('is the reply and a newline with %j', async (inputs, streams) => {
    const { step, requests, said } = await chatRun([say('Two words')]);
    expect((await step({ prompt: 'Hello', system: 'Be brief.', ...inputs })).out).toBe('Two words\n');
    expect(said(0)).toEqual(['system: Be brief.', 'user: Hello']);
    expect(requests[0].body.stream).toBe(streams);
  });

  test('can be read while the model writes, and a stop cancels the request', async () => {
    const { start, requests } = await chatRun([streamOf([openaiChunk({ content: 'So far' })], { stayOpen: true })]);
    const { attempt, done } = start({ prompt: 'Hello' });
    await vi.waitUntil(() => attempt.out() === 'So far', 30_000);
    attempt.stop();
    expect(await failureOf(done)).toBe('chat.completion was stopped');
    await requests[0].closed;
  });

  test.each([
    [{ text: 'Half', cut: true }, 'cut off by max_tokens'],
    [streamOf([openaiChunk({ content: 'Half' })]), 'the stream ended before the reply was complete'],
    [callTool('lookup'), 'the step offers none'],
  ])('that is not a whole answer fails the step (%#)', async (reply, message) => {
    const { step } = await chatRun([reply]);
    expect(await failureOf(step({ prompt: 'Hello' }))).toContain(message);
  });
});

test('a step with no configuration fails when it runs', async () => {
  expect(await failureOf(chatCompletion.run({ prompt: 'Hello' }, testAttempt()))).toContain(
    'llm configuration is required for chat step',
  );
});

test("the key comes from the run's variables, and the prompt is masked", async () => {
  const { step, requests, said } = await chatRun([say('Hi')]);
  const scope = { ...emptyScope, variables: new Map([['TEAM_KEY', 'k-123']]) };
  await step(
    { prompt: 'Use k-123', api_key_name: '${TEAM_KEY}' },
    { scope, mask: (text) => text.replaceAll('k-123', '*******') },
  );
  expect(requests[0].headers.authorization).toBe('Bearer k-123');
  expect(said(0)).toEqual(['user: Use *******']);
});

test('a fallback has its own settings, and only its answer is printed', async () => {
  const { step, requests } = await chatRun([
    { text: 'Half', cut: true },
    say('Whole'),
    refuse(401, 'bad key'),
    refuse(404, 'retired'),
  ]);
  const inputs = { prompt: 'Hello', temperature: 1, model: [twoModels[0], { ...twoModels[1], temperature: 0 }] };
  expect(await step(inputs)).toMatchObject({
    out: 'Whole\n',
    err: expect.stringContaining('falling back to local/second'),
  });
  expect(requests.map(({ body }) => body.temperature)).toEqual([1, 0]);
  expect(await failureOf(step(inputs))).toMatch(/all 2 models exhausted.*bad key.*retired/);
});

describe('history', () => {
  test('flows along a chain, and each message is stored once', async () => {
    const { step, said, journal } = await chatRun([say('A1'), say('A2'), say('A3')]);
    const first = await step({ prompt: 'Q1', system: 'Be brief.' });
    const second = await step({ prompt: 'Q2' }, { after: [first.memory] });
    await step({ prompt: 'Q3' }, { after: [second.memory, { session: "another action's memory" }] });
    expect(said(2)).toEqual([
      'system: Be brief.',
      'user: Q1',
      'assistant: A1',
      'user: Q2',
      'assistant: A2',
      'user: Q3',
    ]);
    expect(JSON.stringify(journal).match(/"[QA]\d"/g)).toEqual(['"Q1"', '"A1"', '"Q2"', '"A2"', '"Q3"', '"A3"']);
    expect(first.memory.messages[1]).toMatchObject({ provider: 'local', model: 'small', usage: { totalTokens: 110 } });
  });

  test('is joined in the order of the dependencies, and repeated by a diamond', async () => {
    const { step, said } = await chatRun(say('ok'));
    const top = await step({ prompt: 'top' });
    const left = await step({ prompt: 'left' }, { after: [top.memory] });
    const right = await step({ prompt: 'right' }, { after: [top.memory] });
    await step({ prompt: 'join' }, { after: [right.memory, left.memory] });
    expect(said(3).filter((line) => line.startsWith('user'))).toEqual(
      ['top', 'right', 'top', 'left', 'join'].map((text) => `user: ${text}`),
    );
  });

  test('has one system message: the last written, else the setting, else the inherited', async () => {
    const { step, said } = await chatRun(say('ok'));
    const after = [(await step({ prompt: 'Q', system: 'inherited' })).memory];
    const messages = ['system:early', 'user:Q', 'assistant:A', 'system:late', 'tool:T'].map((line) => {
      const [role, content] = line.split(':');
      return { role, content };
    });
    await step({ messages, system: 'setting' }, { after });
    expect(said(1)).toEqual(['system: late', 'user: Q', 'assistant: ok', 'user: Q', 'assistant: A', 'user: T']);
    await step({ prompt: 'Q', messages, system: 'setting' }, { after });
    expect(said(2)).toEqual(['system: setting', 'user: Q', 'assistant: ok', 'user: Q']);
  });
});

describe('a push-back', () => {
  const entry = (iteration: number, inputs: object) => ({ iteration, by: 'reviewer', at: 0, inputs });

  test("goes on from the step's own conversation, with the feedback as the one new message", async () => {
    const { step, said } = await chatRun([say('Facts'), say('Draft'), say('Other facts'), say('Second'), say('Third')]);
    const inputs = { prompt: 'Write', system: 'Be brief.' };
    const draft = await step(inputs, { after: [(await step({ prompt: 'Research' })).memory] });
    const after = [(await step({ prompt: 'Research' })).memory];
    const latest = entry(1, { why: 'too long ${X}', tone: 'dry' });
    const second = await step(inputs, { after, own: draft.memory, feedback: { latest, earlier: [] } });
    expect(said(3)).toEqual([
      'system: Be brief.',
      'user: Research',
      'assistant: Facts',
      'user: Write',
      'assistant: Draft',
      expect.stringMatching(
        /^user: Push-back iteration: 1\n\nReviewer feedback:\n- tone: dry\n- why: too long \$\{X\}\n\n.*Revise/,
      ),
    ]);
    await step(inputs, {
      after,
      own: second.memory,
      feedback: { latest: entry(2, { why: 'wrong' }), earlier: [latest] },
    });
    expect(said(4)).toEqual([
      ...said(3),
      'assistant: Second',
      expect.stringMatching(/iteration: 2.*why: wrong.*Earlier.*too long/s),
    ]);
  });

  test('forgets its oldest revisions, so that its request stops growing', async () => {
    const rounds = 12;
    const { step, said } = await chatRun(Array.from({ length: rounds + 1 }, (_, round) => say(`Draft ${round}`)));
    const entries = Array.from({ length: rounds }, (_, index) => entry(index + 1, { why: 'x'.repeat(10_000) }));
    let { memory } = await step({ prompt: 'Write' });
    for (const [index, latest] of entries.entries()) {
      const feedback = { latest, earlier: entries.slice(0, index) };
      ({ memory } = await step({ prompt: 'Write' }, { own: memory, feedback }));
    }
    expect(said(rounds)).toEqual([
      'user: Write',
      'assistant: Draft 0',
      expect.stringContaining('Push-back iteration: 11'),
      'assistant: Draft 11',
      expect.stringMatching(/iteration: 12.*first 8 push-backs is left out.*iteration 9.*iteration 11/s),
    ]);
  });

  test('follows the prompt of a step that has no conversation yet', async () => {
    const { step, said } = await chatRun([say('Draft')]);
    await step({ prompt: 'Write' }, { feedback: { latest: entry(1, { why: 'dull' }), earlier: [] } });
    expect(said(0)).toEqual(['user: Write', expect.stringContaining('- why: dull')]);
  });
});
