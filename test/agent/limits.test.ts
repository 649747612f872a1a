import { expect } from 'vitest';
import { callTool, refuse, say } from '../support/model-script.ts';
import { ask, conversationsOf, probe, resultsOf, retry, settle, start, systemOf, test, timelineOf } from './support.ts';

const times = (count, reply) => Array.from({ length: count }, () => reply);
const using = (prompt, reply) => ({ ...reply, tokens: { prompt } });
const overflow = refuse(400, 'maximum context length exceeded');
const long = { id: 'long', run: 'seq -f "line-%g" 30' };

test('a run has 50 turns by default, and rejected calls use them up', async ({ box, agent }) => {
  const model = await agent(callTool('nothing'), { llm: { max_tool_iterations: 0 } });
  const { stderr } = await box.fails(start);
  expect(stderr).toContain('agent reached its 50 turn limit with tasks still open: healthy');
  await box.fails(retry);
  expect(model.requests).toHaveLength(50);
});

test('turns carry over a suspension, and a failed request costs none', async ({ box, agent }) => {
  const script = [ask('Go?'), refuse(400, 'no such model'), callTool('probe'), callTool('probe'), settle()];
  const model = await agent(script, { llm: { max_tool_iterations: 3 } });
  await box.succeeds(start);
  await box.succeeds(box.decision('complete', 'ask_user', '--input', 'answer=yes'));
  expect((await box.reaches('failed')).error).toMatch(/^agent decision failed: local\/small: API error \(status 400\)/);
  expect((await box.fails(retry)).stderr).toContain('3 turn limit');
  expect(model.requests).toHaveLength(4);
});

test('the sixth run of an action is refused, and leaves no event', async ({ box, agent }) => {
  const model = await agent([...times(6, callTool('probe')), settle()]);
  await box.succeeds(start);
  expect(box.lines('tally')).toHaveLength(5);
  expect(model.results().at(-1)).toMatch(/^Error: .*has already run 5 times/);
  const { timeline } = (await box.status()).agent;
  expect(timeline.map(({ attempt, kind }) => attempt ?? kind)).toEqual([1, 2, 3, 4, 5, 'task_status']);
});

test('the sixth question is refused, and a repeated one gets its answer again', async ({ box, agent }) => {
  const questions = ['e?', 'd?', 'c?', 'b?', 'a?'];
  const model = await agent([...questions.map(ask), ask('f?'), ask('d?'), settle()]);
  await box.succeeds(start);
  for (const question of questions) {
    await expect
      .poll(async () => (await box.status()).agent.timeline.at(-1), { timeout: 30_000 })
      .toMatchObject({ reason: question, status: 'waiting' });
    await box.succeeds(box.decision('complete', 'ask_user', '--input', `answer=to ${question}`));
  }
  await box.reaches('succeeded');
  expect(model.results().slice(-2)).toEqual([
    expect.stringMatching(/^Error: .*decide with what you have/),
    expect.stringContaining('answer: to d?'),
  ]);
  expect(systemOf(model.requests.at(-1)).match(/(?<=A: to )\w/g)).toEqual(['a', 'b', 'c', 'd', 'e']);
});

test('a second silent turn in a row fails the run, and a retry reminds the model', async ({ box, agent }) => {
  const model = await agent([say('Hm.'), callTool('nothing'), say('Hm.'), say('Hm.'), settle()]);
  expect((await box.fails(start)).stderr).toContain('agent stopped acting with tasks still open: healthy');
  expect(timelineOf(await box.status())).toEqual(['1 stalled', '2 rejected nothing', '3 stalled', '4 stalled']);
  await box.succeeds(retry);
  expect(model.requests[4].body.messages.at(-1)).toEqual({ role: 'user', content: expect.stringContaining('healthy') });
});

test('the model sees the last 40 lines of each stream, and no older one through the error', async ({ box, agent }) => {
  const steps = [{ id: 'noisy', run: 'seq -f "o%g" 30000; seq -f "e%g" 100 >&2; printf "\\377" >&2; exit 3' }];
  const model = await agent([callTool('noisy'), settle()], { steps });
  await box.succeeds(start);
  const lines = (prefix, from, count) => Array.from({ length: count }, (_, index) => prefix + (from + index));
  expect(model.results()[0].split('\n')).toEqual([
    ...['status: failed', 'error: exit status 3', 'log:', ...lines('o', 29_961, 40)],
    ...['stderr:', ...lines('e', 62, 39), '\uFFFD', ''],
  ]);
});

test("a child's variables are cut at 2,000 characters, and what it publishes is not", async ({ box, agent }) => {
  const big = { id: 'big', run: 'printf "é%.0s" $(seq 2500)', output: 'BIG' };
  const publish = { depends: 'big', action: 'outputs.write', with: { values: { kept: '${BIG}' } } };
  box.workflow(JSON.stringify({ steps: [big] }), 'lists');
  box.workflow(JSON.stringify({ steps: [big, publish] }), 'publishes');
  const steps = ['lists', 'publishes'].map((dag) => ({ id: dag, action: 'dag.run', with: { dag } }));
  const model = await agent([callTool('lists'), callTool('publishes'), settle()], { steps });
  await box.succeeds(start);
  expect(model.results()).toEqual([
    `status: succeeded\nchild run: lists (succeeded)\noutputs:\n  BIG=${'é'.repeat(2000)}…\n`,
    `status: succeeded\noutputs: {"kept":"${'é'.repeat(2500)}"}\nchild run: publishes (succeeded)\n`,
  ]);
});

test('max_output_size bounds what a step stores, even with no limit on observations', async ({ box, agent }) => {
  const steps = [{ id: 'big', run: 'printf "x%.0s" $(seq 500)', output: 'BIG' }];
  const root = { steps, max_output_size: 100, llm: { observation_max_bytes: 0 } };
  const model = await agent([callTool('big'), settle()], root);
  await box.succeeds(start);
  expect(model.results()[0]).toMatch(/^status: failed\nerror: output exceeded.*\nlog:\nx{500}\n$/);
  expect((await box.status()).steps[0].variables).toBeUndefined();
});

test.for([
  [undefined, 524_288],
  [101, 100],
  [0, 600_024],
])('with observation_max_bytes %s, a long result has %i bytes', async ([limit, bytes], { box, agent }) => {
  box.write('wide', `x${'é'.repeat(299_999)}y`);
  const steps = [{ id: 'wide', run: 'cat <root>/wide' }];
  const model = await agent([callTool('wide'), settle()], { steps, llm: { observation_max_bytes: limit } });
  await box.succeeds([...start, '--quiet']);
  const [result] = model.results();
  expect(Buffer.byteLength(result)).toBe(bytes);
  expect(result.slice(-30)).toMatch(limit === 0 ? /éy\n$/ : /é\n\[observation truncated\]$/);
});

test('an answer is bounded in the system prompt, and whole in its task', async ({ box, agent }) => {
  const answer = 'a'.repeat(300);
  const model = await agent([ask('Why?'), settle()], { llm: { observation_max_bytes: 100 } });
  await box.succeeds(start);
  await box.succeeds(box.decision('complete', 'ask_user', '--input', `answer=${answer}`));
  const view = await box.reaches('succeeded');
  expect(systemOf(model.requests[1])).toContain(`A: ${'a'.repeat(76)}\n[observation truncated]\n`);
  expect(view.steps.at(-1).task.rounds[0].decision.input).toEqual({ answer });
});

test('aging starts at 200,000 tokens, keeps 20 results, and survives a retry', async ({ box, agent }) => {
  const wrong = callTool('nothing');
  const early = [callTool('probe'), callTool('probe'), ...times(18, wrong), using(199_999, wrong)];
  const model = await agent([...early, using(200_000, wrong), refuse(400, 'down'), wrong, settle()]);
  await box.fails(start);
  await box.succeeds(retry);
  const aged = model.requests.map((request) => resultsOf(request).filter((text) => text.startsWith('turn ')));
  expect(aged.slice(21).map(({ length }) => length)).toEqual([0, 2, 2, 3]);
  expect(aged.at(-1)).toEqual([
    'turn 1: probe → succeeded',
    'turn 2: probe (attempt 2) → succeeded',
    expect.stringMatching(/^turn 3: nothing → rejected \(no such action "nothing"/),
  ]);
  const [{ messages }] = await conversationsOf(box);
  expect(messages[2]).toEqual({ role: 'tool', toolCallId: 'id_1', content: 'turn 1: probe → succeeded' });
});

test('max_context_tokens 0 turns off aging, but not the recovery from an overflow', async ({ box, agent }) => {
  const script = [using(10 ** 6, callTool('long')), callTool('quiet'), overflow, callTool('long'), settle()];
  const llm = { max_context_tokens: 0, observation_keep_recent: 1 };
  const model = await agent(script, { steps: [long, { id: 'quiet', run: 'true' }], llm });
  await box.succeeds(start);
  expect(resultsOf(model.requests[2])[0]).toContain('line-30');
  expect(model.results()).toEqual([
    'turn 1: long → succeeded',
    'status: succeeded\n',
    expect.stringContaining('line-30'),
  ]);
});

test('observation_keep_recent 0 turns off both, so an overflow moves to the next model', async ({ box, agent }) => {
  const chain = ['first', 'second'].map((name) => ({ provider: 'local', name }));
  const llm = { model: chain, max_context_tokens: 1, observation_keep_recent: 0 };
  const model = await agent([callTool('long'), overflow, settle()], { steps: [long], llm });
  await box.succeeds(start);
  expect(model.requests.map(({ body }) => body.model)).toEqual(['first', 'first', 'second']);
  expect(model.results()[0]).toContain('line-30');
});

test('a compacted request is tried once on the same model, and every cause is kept', async ({ box, agent }) => {
  const chain = ['first', 'second'].map((name) => ({ provider: 'local', name }));
  const script = [callTool('long'), overflow, overflow, refuse(401, 'bad key')];
  const model = await agent(script, { steps: [long, probe], llm: { model: chain } });
  expect((await box.fails(start)).stderr).toMatch(
    /agent decision failed: all 2 agent models exhausted: local\/first: .*context length.*; local\/second: .*bad key/,
  );
  expect(model.requests.map(({ body }) => body.model)).toEqual(['first', 'first', 'first', 'second']);
  expect(model.results()).toEqual(['turn 1: long → succeeded']);
});
