import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { crash } from '../crash/support.ts';
import { callTool, hang, refuse, say, streamOf } from '../support/model-script.ts';
import { eventually } from '../support/sandbox.ts';
import { conversationsOf, retry, start, test } from './support.ts';

const chat = (id, inputs, rest = {}) => ({ id, action: 'chat.completion', with: inputs, ...rest });
const said = ({ body }) => body.messages.map(({ role, content }) => `${role}: ${content}`);

function save(box, model, steps, { llm = {}, ...root } = {}) {
  const block = { provider: 'local', model: 'small', base_url: model.url, ...llm };
  box.workflow(JSON.stringify({ llm: block, steps, ...root }));
}

test('a reply streams to stdout, and the next chat step continues the conversation', async ({ box, serve }) => {
  const model = await serve([say('One, two.'), say('Three.')]);
  const messages = [{ role: 'user', content: 'Go on from ${COUNT}' }];
  const steps = [chat('a', { prompt: 'Count.' }, { output: 'COUNT' }), chat('b', { messages }, { depends: 'a' })];
  save(box, model, steps, { llm: { system: 'Be brief.' } });
  await box.succeeds(start);
  expect(model.requests[0].body.stream).toBe(true);
  const history = ['system: Be brief.', 'user: Count.', 'assistant: One, two.', 'user: Go on from One, two.'];
  expect(said(model.requests[1])).toEqual(history);

  const [conversation] = await conversationsOf(box, '--step', 'b');
  expect(said({ body: conversation })).toEqual([...history, 'assistant: Three.']);
  expect(conversation.messages.at(-1).metadata).toMatchObject({ provider: 'local', model: 'small', totalTokens: 110 });
  expect(conversation.usage.totalTokens).toBe(110);
});

test('workflows are tools, and are pinned with the run', async ({ box, serve }) => {
  const model = await serve([callTool('stock', { part: 'bolt', site: 'south' }), say('Twelve.')]);
  const count = { run: 'echo "12 $part at $site"', output: 'FOUND' };
  box.workflow(JSON.stringify({ params: 'site=none part=none', steps: [count] }), 'stock');
  const steps = [
    { id: 'go', action: 'human.task', with: { prompt: 'Ready?' } },
    chat('a', { prompt: 'How many?' }, { depends: 'go' }),
  ];
  save(box, model, steps, { llm: { dags: [{ name: 'stock', params: { site: 'north' } }] } });
  await box.succeeds(start);
  box.workflow('steps: [{run: "false"}]', 'stock');
  await box.succeeds(box.decision('complete', 'go'));
  await box.reaches('succeeded');
  expect(model.results()).toEqual(['{"FOUND":"12 bolt at north"}']);
});

test('a tool that comes to a gate is stopped, and nobody is left to decide it', async ({ box, serve }) => {
  const model = await serve([callTool('release'), say('It needs a person.')]);
  box.workflow(JSON.stringify({ steps: [{ id: 'build', run: 'true', approval: {} }] }), 'release');
  save(box, model, [chat('a', { prompt: 'Release.' })], { llm: { dags: [{ name: 'release' }] } });
  const { stdout } = await box.succeeds(start);
  const childId = stdout.match(/subdag: (\w+)/)[1];
  const child = await box.succeeds(['status', '--json', '--run-id', 'r', '--sub-run-id', childId, 'flow']);
  expect(JSON.parse(child.stdout).status).toBe('aborted');
  expect(model.results()).toEqual([expect.stringMatching(/^Error: workflow "release" was stopped.*wait for a person/)]);
});

test('a structured answer is corrected once, falls back, and becomes outputs', async ({ box, serve }) => {
  const answer = (args) => callTool('respond', args);
  const model = await serve([answer({ urgency: 3 }), say('high'), answer({ urgency: 'high', extra: 1 })]);
  const schema = { type: 'object', properties: { urgency: { enum: ['low', 'high'] } }, required: ['urgency'] };
  const use = { depends: 'a', run: 'echo "${steps.a.outputs.urgency}" > <root>/seen' };
  const llm = { provider: undefined, model: ['first', 'second'].map((name) => ({ provider: 'local', name })) };
  save(box, model, [chat('a', { prompt: 'Urgent?' }, { output_schema: schema }), use], { llm });
  expect((await box.succeeds(start)).stdout).toContain('{"urgency":"high"}');
  expect(model.requests.map(({ body }) => body.model)).toEqual(['first', 'first', 'second']);
  expect(box.read('seen')).toBe('high\n');
});

test('after a push-back, the step revises its own answer', async ({ box, serve }) => {
  const model = await serve([say('A long draft.'), say('Short.')]);
  const form = { type: 'object', properties: { note: { type: 'string' } } };
  const review = { prompt: 'Well?', push_back: { rewind_to: 'draft', form } };
  save(box, model, [
    chat('draft', { prompt: 'Write.' }),
    { id: 'look', depends: 'draft', action: 'human.task', with: review },
  ]);
  await box.succeeds(start);
  await box.succeeds(box.decision('push-back', 'look', '--input', 'note=Shorter'));
  await eventually('the revision', () => model.requests[1]);
  expect(said(model.requests[1])).toEqual([
    'user: Write.',
    'assistant: A long draft.',
    expect.stringMatching(/^user: Push-back iteration: 1[\s\S]*note: Shorter/),
  ]);
  await box.reaches('waiting');
  const [conversation] = await conversationsOf(box, '--step', 'draft');
  expect(conversation.usage.totalTokens).toBe(220);
});

test('a reply that is cut off, ends early or is refused fails its step', async ({ box, serve }) => {
  const broken = streamOf([{ choices: [{ index: 0, delta: { content: 'Half' } }] }]);
  const replies = { cut: { text: 'Half', cut: true }, ended: broken, refused: refuse(401, 'bad key') };
  const model = await serve(({ body }) => replies[body.messages[0].content]);
  save(
    box,
    model,
    Object.keys(replies).map((prompt) => chat(prompt, { prompt })),
  );
  await box.fails(start);
  expect((await box.status()).steps).toMatchObject([
    { status: 'failed', error: expect.stringContaining('cut off') },
    { status: 'failed', error: expect.stringContaining('stream') },
    { status: 'failed', error: expect.stringContaining('API error (status 401)') },
  ]);
});

test('a stop cancels the request, which held no secret', async ({ box, serve }) => {
  const model = await serve([hang]);
  save(box, model, [chat('a', { prompt: 'Use ${KEY}.' })], {
    secrets: [{ name: 'KEY', provider: 'env', key: 'TOKEN' }],
  });
  const run = box.spawn(start, { env: { TOKEN: 'sk-chat-0123456789' } });
  await eventually('the request', () => model.requests[0]);
  await box.succeeds(['stop', '--run-id', 'r', 'flow']);
  await Promise.all([model.requests[0].closed, run.ended]);
  expect((await box.status()).status).toBe('aborted');
  expect(said(model.requests[0])).toEqual(['user: Use *******.']);
});

const half = streamOf([{ choices: [{ index: 0, delta: { content: 'Half' } }] }], { stayOpen: true });

test.for([
  ['is asked again', {}, hang, 'Whole.\n'],
  ['is interrupted if it offers tools', { dags: [{ name: 'stock' }] }, hang, ''],
  ['is interrupted if it has printed part of a reply', {}, half, 'Half'],
])('after a crash, a chat step %s', async ([, llm, first, log], { box, serve }) => {
  const model = await serve([first, say('Whole.')]);
  box.workflow('steps: [{run: "true"}]', 'stock');
  save(box, model, [chat('a', { prompt: 'Go.' })], { llm });
  const engine = box.spawn(start);
  await eventually('the request', () => model.requests.length === 1);
  const { stdout } = (await box.status()).steps[0];
  if (first === half) await eventually('the first words', () => readFileSync(stdout, 'utf8') === 'Half');
  await crash(engine);
  const { stderr } = await box.run(retry);
  expect(stderr.includes('interrupted: the engine went down')).toBe(log !== 'Whole.\n');
  expect(readFileSync(stdout, 'utf8')).toBe(log);
});
