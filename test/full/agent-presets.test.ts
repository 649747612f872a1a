import { beforeAll, describe, expect } from 'vitest';
import { tracedTools, UNREACHABLE_COLLECTOR } from '../support/collector.ts';
import { callTool, refuse, respondWith, say } from '../support/model-script.ts';
import { test } from '../support/sandbox.ts';
import { installPresets, realPreset } from './agent-presets-setup.ts';

beforeAll(installPresets, 900_000);

const PROMPT = '@cart.ts says "total" \\ twice';
const LOOP = { repeat_policy: { repeat: 'until', condition: 'false', limit: 2, on_limit: 'fail' } };

async function ask(box, provider, flags = {}, step = {}) {
  const inputs = { provider, prompt: PROMPT, stdin: 'The piped text.', ...flags };
  const fix = { id: 'fix', action: 'harness.run', output: 'REPLY', with: inputs, ...step };
  const { stdout, stderr } = await box.start(JSON.stringify({ working_dir: '<root>/repo', steps: [fix] }));
  return { ...(await box.status()).steps[0], shown: stdout + stderr };
}

const toolsOf = ({ body }) => (body.tools ?? []).map((tool) => tool.function.name);
const writeFile = (path) => callTool('write_file', { file_path: path, content: 'done\n' });
const bash = (command) => callTool('bash', { command, description: 'A command' });

const presets = [
  {
    provider: 'cline',
    write: (path) => callTool('run_commands', { commands: [`echo done > ${path}`] }),
    answer: (summary) => callTool('submit_and_exit', { summary, verified: true }),
  },
  {
    provider: 'copilot',
    flags: { allow_tool: 'write' },
    write: (path) => callTool('create', { path, file_text: 'done\n' }),
    forbidden: bash('make deploy'),
  },
  { provider: 'gemini', write: writeFile, forbidden: callTool('run_shell_command', { command: 'make deploy' }) },
  { provider: 'opencode', write: (path) => bash(`echo done > ${path}`), forbidden: bash('make deploy') },
  { provider: 'pi', write: (path) => callTool('write', { path, content: 'done\n' }) },
  {
    provider: 'qwen',
    flags: { approval_mode: 'auto-edit' },
    write: writeFile,
    forbidden: callTool('run_shell_command', { command: 'make deploy' }),
  },
];

describe.each(presets)('$provider', ({ provider, flags, write, forbidden, answer = say }) => {
  test('gets its prompt unchanged, works in a new directory, shows denials, and prints only its reply', async ({
    box,
  }) => {
    const repo = box.repository({ 'README.md': 'shop\n' });
    const replies = [
      { ...write(`${repo}/done.txt`), text: 'I will write it.' },
      forbidden ?? [],
      answer('It is written.'),
    ];
    const requests = await realPreset(box, provider, replies.flat());
    Object.assign(box.env, UNREACHABLE_COLLECTOR);
    const fix = await ask(box, provider, flags);
    expect(fix, fix.shown).toMatchObject({ status: 'succeeded', variables: { REPLY: 'It is written.' } });
    for (const text of [PROMPT, 'The piped text.'])
      expect(requests[0].text).toContain(JSON.stringify(text).slice(1, -1));
    expect(box.read('repo/done.txt')).toBe('done\n');
    const counted = { inputTokens: 100 * requests.length, outputTokens: 10 * requests.length, uncounted: 0 };
    expect(fix.usage).toMatchObject(provider === 'cline' ? { inputTokens: null } : counted);
    expect(/denied: .*make deploy/.test(fix.shown)).toBe(forbidden !== undefined);
    const [written, refused] = await tracedTools(box);
    expect(written).toEqual({
      name: expect.stringMatching(/write|create|bash|run_commands/),
      hasEnded: true,
      hasFailed: false,
    });
    expect(refused?.hasFailed ?? false).toBe(forbidden !== undefined);
  });

  test('asks a person at once when its key is refused', async ({ box }) => {
    box.repository({ 'README.md': 'shop\n' });
    await realPreset(box, provider, [respondWith(401, { error: { code: 401, message: 'bad key' } })]);
    const fix = await ask(box, provider, flags, LOOP);
    expect(fix.lostLogin).toBe(`${provider} is not logged in`);
    expect(fix.attempts).toHaveLength(1);
  });
});

test.for(['copilot', 'gemini', 'pi', 'qwen'])('%s says that nobody has logged in to it', async (provider, { box }) => {
  box.repository({ 'README.md': 'shop\n' });
  await realPreset(box, provider, [], { isLoggedIn: false });
  expect((await ask(box, provider)).lostLogin).toBe(`${provider} is not logged in`);
});

test('droid gets its prompt unchanged, and prints only its reply', async ({ box }) => {
  box.repository({ 'README.md': 'shop\n' });
  const requests = await realPreset(box, 'droid', [say('Seen.')]);
  const fix = await ask(box, 'droid', { model: 'custom:scripted' });
  expect(fix, fix.shown).toMatchObject({ status: 'succeeded', variables: { REPLY: 'Seen.' } });
  for (const text of [PROMPT, 'The piped text.'])
    expect(requests.map((request) => request.text).join()).toContain(JSON.stringify(text).slice(1, -1));
});

test('cline takes a prompt of one word, and runs no command with auto_approve: false', async ({ box }) => {
  box.repository({ 'README.md': 'shop\n' });
  await realPreset(box, 'cline', [callTool('run_commands', { commands: ['touch ran'] }), say('I may not.')]);
  const fix = await ask(box, 'cline', { auto_approve: false, prompt: 'Deploy' });
  expect(box.exists('repo/ran')).toBe(false);
  expect(fix.variables, fix.shown).toEqual({ REPLY: 'I may not.' });
  expect(fix.shown).toMatch(/denied: run_commands.*touch ran/);
});

test.for([
  ['copilot', { available_tools: [] }, []],
  ['pi', { tools: [] }, []],
  ['pi', { exclude_tools: ['bash', 'write'] }, ['read', 'edit']],
])('%s with %j has the tools %j', async ([provider, flags, tools], { box }) => {
  box.repository({ 'README.md': 'shop\n' });
  const requests = await realPreset(box, provider, [say('Seen.')]);
  await ask(box, provider, flags);
  expect(requests.map(toolsOf)).toEqual([tools]);
});

test('pi fails after a model error, though it exits with 0 when the step asks for its events', async ({ box }) => {
  box.repository({ 'README.md': 'shop\n' });
  await realPreset(box, 'pi', [refuse(400, 'the model is out of order')]);
  const fix = await ask(box, 'pi', { mode: 'json' });
  expect(fix.error).toMatch(/^the agent failed: .*the model is out of order/);
  expect(fix.variables.REPLY).toMatch(/^\{"type":"session"/);
});

test('a runaway pi is stopped at a budget in dollars', async ({ box }) => {
  box.write('home/config.yaml', 'prices: {scripted: {input: 1000, output: 0}}');
  const requests = await realPreset(box, 'pi', [bash('sleep 1')]);
  const { stderr } = await box.start(
    'budget: {usd: 0.15}\nsteps: [{action: harness.run, with: {provider: pi, prompt: Go}}]',
  );
  expect(stderr).toContain('has spent at least 220 tokens, about $0.20 + unknown');
  expect(requests).toHaveLength(2);
});

test('qwen answers to output_schema', async ({ box }) => {
  box.repository({ 'README.md': 'shop\n' });
  await realPreset(box, 'qwen', [callTool('structured_output', { verdict: 'block' })]);
  const schema = { type: 'object', required: ['verdict'], properties: { verdict: { type: 'string' } } };
  expect((await ask(box, 'qwen', {}, { output_schema: schema })).variables).toEqual({ REPLY: '{"verdict":"block"}' });
});
