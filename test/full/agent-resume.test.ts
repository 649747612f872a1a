// Messages and resumed conversations with the real CLIs, by their own flags and by the Agent Client Protocol.
import { beforeAll, expect, onTestFinished } from 'vitest';
import { callTool, hang, say } from '../support/model-script.ts';
import { startModelServer } from '../support/model-server.ts';
import { node24Bin } from '../support/node-24.ts';
import { eventually, test } from '../support/sandbox.ts';
import { installPresets, presetsDir, realPreset } from './agent-presets-setup.ts';
import { deadEnd } from './sandbox-setup.ts';

beforeAll(installPresets, 900_000);

const MESSAGE = 'Prices are in cents';
const timesTold = ({ text }) => text.split(MESSAGE).length - 1;
const bash = callTool('bash', { command: 'touch made', description: 'A command' });
const shell = callTool('run_shell_command', { command: 'touch made' });

/** Starts a step whose model makes one tool call and then hangs, and tells its agent something. */
async function interrupt(box, cli, call, step, root = {}) {
  box.repository({ 'README.md': 'shop\n' });
  const requests = await realPreset(box, cli, [
    { ...call, text: 'I will look first.' },
    hang,
    say('In cents.'),
    say('Again.'),
  ]);
  const fix = { id: 'fix', action: 'harness.run', output: 'REPLY', ...step };
  box.workflow(JSON.stringify({ working_dir: '<root>/repo', steps: [fix], ...root }));
  const engine = box.spawn(['start', '--run-id', 'r', 'flow']);
  await eventually('its second request', () => requests.length === 2 || engine.child.exitCode !== null, 120);
  expect((await box.run(['tell', 'flow:r', MESSAGE])).stdout, engine.output.stderr).toContain('is interrupted');
  const { code, stdout, stderr } = await engine.ended;
  expect(code, stderr).toBe(0);
  expect(box.exists('repo/made')).toBe(true);
  return { requests, fix: (await box.status()).steps[0], shown: stdout + stderr };
}

test.for([
  ['copilot', bash, { allow_all_tools: true }],
  ['gemini', shell, { yolo: true }],
  ['opencode', bash, {}],
  ['pi', bash, {}],
  ['qwen', shell, { yolo: true }],
])('%s is interrupted, and resumes its conversation with the message', async ([provider, call, flags], { box }) => {
  const { requests, fix } = await interrupt(box, provider, call, { with: { provider, prompt: 'Fix it.', ...flags } });
  // Qwen Code asks for notes to remember after its answer.
  expect(requests.slice(0, 3).map(timesTold)).toEqual([0, 0, 1]);
  expect(requests[2].text).toContain('I will look first.');
  expect(fix).toMatchObject({ variables: { REPLY: 'In cents.' }, told: [{ delivered: 'resume' }] });
});

const acp = (binary, arg) => ({ harnesses: { any: { protocol: 'acp', binary, prefix_args: [arg] } } });

test.for([
  ['copilot', '--acp', bash],
  ['gemini', '--acp', shell],
  ['opencode', 'acp', bash],
])('%s %s works, takes a message, and goes on in its session', async ([cli, arg, call], { box }) => {
  const step = {
    with: { provider: 'any', prompt: 'Fix it.', acp_permission: 'allow' },
    session: 'resume',
    repeat_policy: { repeat: 'while', limit: 2 },
  };
  const { requests, fix } = await interrupt(box, cli, call, step, acp(cli, arg));
  expect(requests.map(timesTold)).toEqual([0, 0, 1, 1]);
  expect(requests[3].text).toContain('In cents.');
  expect(fix).toMatchObject({ variables: { REPLY: 'Again.' }, told: [{ delivered: 'resume' }] });
  expect(fix.attempts[1].usage).toMatchObject({ inputTokens: 100, outputTokens: 10, uncounted: 0 });
  expect(box.sh(`cat ${fix.activity}`)).toMatch(
    /^says: I will look first\.\ntool: .*says: In cents\.\nsays: Again\.$/s,
  );
});

test('copilot writes its usage from inside a sandbox, and a resumed conversation is counted once', async ({ box }) => {
  box.repository({ 'README.md': 'shop\n' });
  const model = await startModelServer([say('Once.'), say('Again.')]);
  onTestFinished(() => model.close());
  const node = await node24Bin();
  const { code, stderr } = await box.start(`
workspace: { repo: <root>/repo }
sandbox: { network: ["localhost:${new URL(model.url).port}"], read: ["${presetsDir}", "${node}/.."] }
env:
  PATH: ${presetsDir}/node_modules/.bin:${node}:${box.env.PATH}
  ${await deadEnd()}
  COPILOT_OFFLINE: "true"
  COPILOT_PROVIDER_BASE_URL: ${model.url}/v1
  COPILOT_MODEL: scripted
steps:
  - action: harness.run
    with: { provider: copilot, prompt: Go }
    session: resume
    repeat_policy: { repeat: while, limit: 2 }`);
  expect(code, stderr).toBe(0);
  expect(model.requests[1].text).toContain('Once.');
  expect((await box.status()).usage).toMatchObject({ calls: 2, inputTokens: 200, outputTokens: 20, uncounted: 0 });
});
