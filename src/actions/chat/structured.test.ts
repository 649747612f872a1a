import { expect, test } from 'vitest';
import { callTool, say } from '../../../test/support/model-script.ts';
import { failureOf } from '../attempt.fixture.ts';
import { chatRun, twoModels } from './chat.fixture.ts';

const schema = {
  type: 'object',
  properties: { verdict: { enum: ['pass', 'fail'] }, score: { type: 'integer' } },
  required: ['verdict'],
  additionalProperties: false,
};
const good = '{"verdict": "pass", "score": 3, "extra": 1}';
const bad = callTool('respond', { verdict: 'perhaps' });

test.each([
  callTool('respond', good),
  say(good),
  say(`\`\`\`json\n${good}\n\`\`\``),
  say(`Here:\n\`\`\`json\n${good}\n\`\`\`\nBye`),
])('the answer %j is printed with sorted, listed keys', async (reply) => {
  const { step, requests } = await chatRun([reply]);
  expect((await step({ prompt: 'Judge' }, { schema })).out).toBe('{"score":3,"verdict":"pass"}\n');
  expect(requests[0].body).toMatchObject({
    tool_choice: 'required',
    tools: [{ function: { name: 'respond', parameters: schema } }],
  });
});

test('a bad answer gets one correction, and neither it nor the instruction is inherited', async () => {
  const { step, said } = await chatRun([bad, callTool('respond', good), say('ok')]);
  const { memory, err } = await step({ prompt: 'Judge', system: 'Be fair.' }, { schema });
  expect(said(1)).toEqual([
    expect.stringMatching(/^system: Be fair\.\n\n.*respond/),
    'user: Judge',
    'assistant: {"verdict":"perhaps"}',
    expect.stringMatching(/^user: .*verdict: must be equal to one of/),
  ]);
  expect(err).toContain('perhaps');
  expect(memory.messages.at(-1).usage.totalTokens).toBe(220);
  await step({ prompt: 'Why?' }, { after: [memory] });
  expect(said(2)).toEqual(['system: Be fair.', 'user: Judge', 'assistant: {"score":3,"verdict":"pass"}', 'user: Why?']);
});

test('a second bad answer fails the model, and the last error quotes none', async () => {
  const twoFences = say(`\`\`\`json\n${good}\n\`\`\`\nor\n\`\`\`json\n{"verdict":"fail"}\n\`\`\``);
  const { start, said, requests } = await chatRun([bad, twoFences, {}, say('perhaps')]);
  const { attempt, done } = start({ prompt: 'Judge', model: twoModels }, { schema });
  const message = await failureOf(done);
  expect(message).toMatch(/output_schema.*all 2 models exhausted.*local\/second/);
  expect(message).not.toContain('perhaps');
  expect(said(2)).toEqual(said(0));
  expect([requests.length, attempt.out()]).toEqual([4, '']);
});
