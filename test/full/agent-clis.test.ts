import { rmSync } from 'node:fs';
import { beforeAll, describe, expect } from 'vitest';
import { tracedTools, UNREACHABLE_COLLECTOR } from '../support/collector.ts';
import { callTool, hang, refuse, respondWith, say, streamOf } from '../support/model-script.ts';
import { eventually, test } from '../support/sandbox.ts';
import { installClis, realAgents } from './agent-clis-setup.ts';

beforeAll(installClis, 600_000);

const clis = [
  {
    provider: 'claude',
    permission: 'permission_mode: acceptEdits',
    write: (path, text) => callTool('Write', { file_path: path, content: `${text}\n` }),
    forbidden: callTool('Bash', { command: 'make deploy' }),
    conversations: 'user/.claude/projects',
    isPriced: true,
    answer: (value) => [callTool('StructuredOutput', value), say('There it is.')],
    schemaIn: ({ tools }) => tools.find(({ name }) => name === 'StructuredOutput').input_schema,
    noCredit: refuse(400, 'Your credit balance is too low to access the Anthropic API.'),
    reset: '',
    tooLong: refuse(400, 'prompt is too long: 250000 tokens > 200000 maximum'),
  },
  {
    provider: 'codex',
    permission: 'sandbox: workspace-write',
    write: (path, text) => callTool('exec_command', { cmd: `echo ${text} > ${path}` }),
    forbidden: callTool('exec_command', {
      cmd: 'make deploy',
      sandbox_permissions: 'require_escalated',
      justification: 'to ship',
    }),
    conversations: 'user/.codex/sessions',
    isPriced: false,
    answer: (value) => [say(JSON.stringify({ note: null, ...value }))],
    schemaIn: ({ text }) => text.format.schema,
    noCredit: respondWith(429, { error: { type: 'usage_limit_reached', resets_at: 4_102_444_800 } }),
    reset: ', which resets at 2100-01-01T00:01:00Z',
    tooLong: streamOf([{ type: 'response.failed', response: { id: 'r', error: { code: 'context_length_exceeded' } } }]),
  },
];

const roundsOf = (view) => view.steps.at(-1).task.rounds;

async function pushBack(box, feedback) {
  const round = roundsOf(await box.status()).length + 1;
  await box.succeeds(box.decision('push-back', 'review', '--input', `feedback=${feedback}`));
  const isBack = (view) => view.status === 'failed' || (view.status === 'waiting' && roundsOf(view).length === round);
  const view = await eventually('the next round', () => box.status().then((now) => isBack(now) && now), 90);
  expect(view.error).toBeUndefined();
  return view;
}

describe.each(clis)('$provider', ({ provider, permission, write, forbidden, conversations, isPriced, ...cli }) => {
  const loop = (extra = '') => `
working_dir: <root>/repo
steps:
  - id: fix
    action: harness.run
    output: REPLY
    with: {provider: ${provider}, prompt: Make the check pass., ${permission}}
    ${extra}
  - id: review
    depends: fix
    action: human.task
    with:
      prompt: Merge?
      push_back:
        rewind_to: fix
        form: {type: object, properties: {feedback: {type: string}}}
`;

  test('a whole outer loop: edits until the check passes, feedback, and totals that match the server', async ({
    box,
  }) => {
    const repo = box.repository({ 'README.md': 'shop\n' });
    const { replies, reported, requests } = await realAgents(box);
    replies.push(
      write(`${repo}/draft.txt`, 'draft'),
      say('Half way.'),
      write(`${repo}/done.txt`, 'done'),
      say('It passes.'),
    );
    const yaml = loop('repeat_policy: {repeat: until, condition: test -f done.txt, limit: 3}');
    const started = await box.start(yaml, [], { env: UNREACHABLE_COLLECTOR });
    expect(started.code, started.stderr).toBe(0);
    expect(started.stderr).toMatch(/fix > tool: .*draft\.txt[\s\S]*fix > says: Half way\./);
    const tool = { name: provider === 'claude' ? 'Write' : 'command_execution', hasEnded: true, hasFailed: false };
    expect(await tracedTools(box)).toEqual([tool, tool]);

    replies.push(write(`${repo}/cents.txt`, 'rounded'), say('Rounded.'));
    await pushBack(box, 'Round to cents');
    expect(requests.at(-1).text).toContain('- feedback: Round to cents');
    expect(requests.at(-1).text).not.toContain('It passes.');
    await box.succeeds(box.decision('complete', 'review'));

    const view = await box.reaches('succeeded');
    const [fix] = view.steps;
    expect(box.read('repo/cents.txt')).toBe('rounded\n');
    expect(fix.variables).toEqual({ REPLY: 'Rounded.' });
    expect(fix.attempts.map(({ changes }) => changes.files)).toEqual(
      ['draft.txt', 'done.txt', 'cents.txt'].map((path) => [{ path, change: 'added' }]),
    );
    expect(view.usage).toMatchObject({ ...reported, calls: 3, uncounted: 0, unpriced: isPriced ? 0 : 3 });
    expect(isPriced ? view.usage.usd > 0 : view.usage.usd === null).toBe(true);
    expect(roundsOf(view).map(({ usage }) => usage.calls)).toEqual([2, 1]);
  });

  test('resumes its conversation without counting it twice, and starts afresh once that is gone', async ({ box }) => {
    box.repository({ 'README.md': 'shop\n' });
    const { replies, reported, requests } = await realAgents(box);
    replies.push(say('My first idea.'), say('My second idea.'), say('My third idea.'), say('A new start.'));
    await box.start(loop('session: resume'));
    await pushBack(box, 'Think again');
    const resumed = await pushBack(box, 'Once more');
    for (const text of ['My first idea.', 'My second idea.', 'Once more']) expect(requests.at(-1).text).toContain(text);
    expect(resumed.usage).toMatchObject(reported);
    // The three replies are all but equal in size, and so must their costs be.
    const [first, , third] = resumed.steps[0].attempts.map(({ usage }) => usage.usd);
    if (isPriced) expect(third / first).toBeCloseTo(1, 0.5);

    rmSync(box.path(conversations), { recursive: true });
    const fresh = await pushBack(box, 'And again');
    expect(requests.at(-1).text).not.toContain('My first idea.');
    expect(fresh.steps[0].variables).toEqual({ REPLY: 'A new start.' });
    expect(fresh.usage).toMatchObject({ ...reported, calls: 4, uncounted: 0 });
    expect((await box.succeeds(['logs', 'flow'])).stdout).toMatch(
      /could not continue conversation .*; starting afresh/,
    );
  });

  test('a denied tool does not fail the step, and is shown with "no files changed"', async ({ box }) => {
    box.repository({ 'README.md': 'shop\n' });
    const { replies } = await realAgents(box);
    replies.push(forbidden, say('I could not deploy.'));
    const { stdout } = await box.start(loop());
    expect((await box.status()).steps[0].status).toBe('succeeded');
    expect(stdout).toMatch(/denied: .*make deploy/);
    expect(stdout).toContain('no files changed');
  });

  test("an API failure fails the step with the service's reason", async ({ box }) => {
    box.repository({ 'README.md': 'shop\n' });
    await realAgents(box);
    expect((await box.start(loop())).code).toBe(1);
    const [fix] = (await box.status()).steps;
    expect(fix).toMatchObject({ status: 'failed', exitCode: 1 });
    expect(fix.error).toMatch(/^exit status 1: .*the model is out of order/);
  });

  test('output_schema reaches the model, also on resuming, and its answer is the output', async ({ box }) => {
    box.repository({ 'README.md': 'shop\n' });
    const { replies, requests } = await realAgents(box);
    const schema = `output_schema:
      $schema: https://json-schema.org/draft/2020-12/schema
      type: object
      required: [verdict]
      properties: {verdict: {enum: [accept, block]}, note: {type: string, format: email}}`;
    replies.push(...cli.answer({ verdict: 'block' }));
    const { code, stderr } = await box.start(loop(`session: resume\n    ${schema}`));
    expect(code, stderr).toBe(0);
    replies.splice(0, replies.length, ...cli.answer({ verdict: 'accept' }));
    const view = await pushBack(box, 'Look again');
    for (const { body } of requests) expect(cli.schemaIn(body).properties.verdict.enum).toEqual(['accept', 'block']);
    expect(view.steps[0].variables).toEqual({ REPLY: '{"verdict":"accept"}' });
  });

  test('waits at a usage limit, and a retry goes on in the same conversation', async ({ box }) => {
    const repo = box.repository({ 'README.md': 'shop\n' });
    const { replies, requests } = await realAgents(box);
    replies.push(write(`${repo}/draft.txt`, 'half'), cli.noCredit, say('Finished.'));
    box.workflow(loop());
    const started = box.spawn(['start', '--run-id', 'r', 'flow']);
    expect((await box.reaches('queued')).resumeReason).toBe(`${provider} has reached a usage limit${cli.reset}`);
    await box.succeeds(['retry', '--run-id', 'r', 'flow']);
    expect((await started.ended).code).toBe(0);
    expect((await box.status()).steps[0].variables).toEqual({ REPLY: 'Finished.' });
    expect(requests.at(-1).text).toMatch(/draft\.txt.*Your work was interrupted/s);
  });

  test('a conversation that is too long is started afresh', async ({ box }) => {
    box.repository({ 'README.md': 'shop\n' });
    await realAgents(box, ({ text }) => {
      if (!text.includes('Think again')) return say('My first idea.');
      return text.includes('My first idea.') ? cli.tooLong : say('A new start.');
    });
    await box.start(loop('session: resume'));
    expect((await pushBack(box, 'Think again')).steps[0].variables).toEqual({ REPLY: 'A new start.' });
    expect((await box.succeeds(['logs', 'flow'])).stdout).toContain(`is too long for ${provider} to continue`);
  });

  test('a 300 KB prompt reaches the model whole, and again on resuming', async ({ box }) => {
    box.repository({ 'README.md': 'shop\n' });
    const { replies, requests } = await realAgents(box);
    replies.push(say('Read it.'), say('Read it again.'));
    const prompt = `start ${'lorem ipsum '.repeat(25_000)}end`;
    await box.start(loop('session: resume').replace('Make the check pass.', prompt));
    expect(requests.at(-1).text.includes(prompt)).toBe(true);
    await pushBack(box, 'Shorter');
    expect(requests.at(-1).text.split(prompt).length - 1).toBe(2);
  });
});

const claude = (root, step = '') => `
working_dir: <root>
${root}
steps:
  - id: fix
    action: harness.run
    with: {provider: claude, prompt: Look around.}
    ${step}
`;

test('a repeat_policy shows Claude Code its failing test', async ({ box }) => {
  const repo = box.repository({
    Makefile: 'test:\n\t@grep -q empty importer.txt || { echo "FAIL: an empty file is refused"; exit 1; }\n',
    'importer.txt': 'accepts rows\n',
  });
  box.write(
    'repo/fix.yaml',
    `working_dir: .
steps:
  - action: harness.run
    with: {provider: claude, permission_mode: acceptEdits, prompt: Make the importer accept empty files.}
    repeat_policy: {repeat: until, condition: make test, limit: 4, on_limit: fail}`,
  );
  // This model mends the importer only once it has been shown why.
  const { requests } = await realAgents(box, ({ text }) => {
    if (!text.includes('FAIL: an empty file is refused') || text.includes('"tool_result"'))
      return say('It should work.');
    return callTool('Bash', { command: 'echo "accepts empty files" >> importer.txt' });
  });
  await box.succeeds(['start', '--run-id', 'r', 'fix.yaml'], { cwd: repo });
  const view = await box.status('fix');
  expect([view.status, view.steps[0].attempts.length]).toEqual(['succeeded', 2]);
  expect(requests[0].text).not.toContain('Failed Check');
  expect(requests[1].text).toMatch(/## Failed Check.*make test.*FAIL: an empty file is refused/);
  expect(box.read('repo/importer.txt')).toContain('accepts empty files');
});

test('a Claude Code that nobody has logged in to asks a person at once', async ({ box }) => {
  await realAgents(box);
  box.write('bin/claude', box.read('bin/claude').replace('ANTHROPIC_API_KEY=dummy', ''), 0o755);
  await box.start(claude('', "repeat_policy: {repeat: until, condition: 'false', limit: 3, on_limit: fail}"));
  const { lostLogin, steps } = await box.status();
  expect(lostLogin).toBe('claude is not logged in');
  expect(steps[0].attempts).toHaveLength(1);
});

test('Claude Code is ended with the server that it waits for, and keeps its answer', async ({ box }) => {
  const { replies } = await realAgents(box);
  replies.push(callTool('Bash', { command: 'sleep 600', run_in_background: true }), say('The server is up.'));
  const { code, stderr } = await box.start(claude('harness: {provider: claude, allowed_tools: Bash}', 'output: REPLY'));
  expect(code, stderr).toBe(0);
  expect((await box.status()).steps[0].variables).toEqual({ REPLY: 'The server is up.' });
  expect(box.processes().filter(({ command }) => command.includes('sleep 600'))).toEqual([]);
});

test('an empty list of tools leaves Claude Code none', async ({ box }) => {
  const { requests } = await realAgents(box, () => say('Seen.'));
  await box.start(claude('harness: {provider: claude, tools: []}'));
  expect(requests.map(({ body }) => body.tools ?? [])).toEqual([[]]);
});

test('Claude Code stops at what is left of the budget, and carries on once that is raised', async ({ box }) => {
  const { replies, reported, requests } = await realAgents(box);
  const read = callTool('Read', { file_path: box.write('notes.txt', 'notes') });
  replies.push(...Array(30).fill(read));
  const { stderr } = await box.start(
    claude('budget: {usd: 0.005}', 'continue_on: {failure: true, mark_success: true}'),
  );
  expect(stderr).toContain('budget reached at step "fix"');
  expect(requests.length).toBeLessThan(5);
  expect(await box.status()).toMatchObject({ status: 'failed', usage: reported });

  replies.splice(0, replies.length, say('Done.'));
  await box.succeeds(['retry', '--run-id', 'r', '--budget', 'usd=1', 'flow']);
  expect((await box.status()).usage).toMatchObject({ ...reported, calls: 2, unpriced: 0 });
});

test('what Claude Code had used when it was stopped is kept, as a lower bound', async ({ box }) => {
  const { replies, reported, requests } = await realAgents(box);
  replies.push(callTool('Read', { file_path: box.write('notes.txt', 'notes') }), hang);
  box.workflow(claude('', 'signal_on_stop: SIGKILL'));
  const running = box.spawn(['start', '--run-id', 'r', 'flow']);
  await eventually(
    'the second request',
    () => requests.length === 2 && running.output.stderr.includes('tool: Read'),
    90,
  );
  await box.succeeds(['stop', 'flow']);
  await running.ended;
  expect((await box.status()).usage).toMatchObject({ inputTokens: reported.inputTokens, uncounted: 1, unpriced: 1 });
});
