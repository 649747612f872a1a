import { expect, test } from 'vitest';
import { loadAction } from '../attempt.fixture.ts';
import { chatCompletion } from './chat-completion.ts';

const llm = { provider: 'local', model: 'small' };
const schema = { type: 'object', properties: { a: {} } };

test('a step with no llm field inherits the root block, less the context settings', () => {
  const root = { llm: { ...llm, api_key_name: '$KEY', max_context_tokens: 5 } };
  expect(loadAction(chatCompletion, { prompt: 'Hi' }, {}, root)).toMatchObject({ errors: [] });
  expect(loadAction(chatCompletion, { prompt: 'Hi' }, {}, root).loaded).toEqual({
    ...llm,
    api_key_name: 'KEY',
    prompt: 'Hi',
  });
});

test('a step with any llm field inherits nothing', () => {
  expect(loadAction(chatCompletion, { prompt: 'Hi', system: 'Be brief.' }, {}, { llm }).errors).toEqual([
    'with: model must be specified when llm config is provided',
  ]);
});

test.each([undefined, 'text', { model: 5, dags: 'x' }])('the root block %j is not reported at the step', (block) => {
  expect(loadAction(chatCompletion, { prompt: 'Hi' }, { output_schema: schema }, { llm: block }).errors).toEqual([]);
});

test.each([
  [{}, 'with: chat.completion requires with.prompt or with.messages'],
  [{ messages: [] }, 'with.messages: messages must have at least one entry'],
  [
    { messages: [{ role: 'robot', content: 'x' }] },
    'with.messages.0.role: role must be one of system, user, assistant, tool',
  ],
  [{ messages: [{ role: 'user', content: '' }] }, 'with.messages.0: messages[0].content: required'],
  [{ prompt: 'Hi', promt: 'x' }, 'with.promt: unknown key'],
  [{ prompt: 'Hi', files: [] }, 'with.files: files is unsupported in an llm configuration'],
  [
    { prompt: 'Hi', max_context_tokens: 1 },
    "with.max_context_tokens: max_context_tokens is only valid in an agent DAG's root llm configuration",
  ],
])('%j is refused', (inputs, error) => {
  expect(loadAction(chatCompletion, { ...llm, ...inputs }).errors).toEqual([error]);
});

test.each([
  [{}, { properties: { a: {} } }, 'type: object'],
  [{}, { type: 'object' }, 'properties'],
  [{}, { ...schema, required: ['constructor'] }, 'required name "constructor"'],
  [{ web_search: { enabled: true } }, schema, 'web_search'],
  [{ dags: [{ name: 'respond' }] }, schema, '"respond"'],
])('%j with the output_schema %j is refused', (inputs, output_schema, fragment) => {
  expect(loadAction(chatCompletion, { ...llm, prompt: 'Hi', ...inputs }, { output_schema }).errors).toEqual([
    expect.stringContaining(fragment),
  ]);
});
