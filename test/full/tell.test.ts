import { beforeAll, expect, onTestFinished } from 'vitest';
import { ACP_AGENT } from '../support/acp-agent.ts';
import { callTool, hang, say } from '../support/model-script.ts';
import { startModelServer } from '../support/model-server.ts';
import { eventually, test } from '../support/sandbox.ts';
import { clisDir, installClis, installedAgents, realAgents } from './agent-clis-setup.ts';
import { deadEnd } from './sandbox-setup.ts';

beforeAll(installClis, 900_000);

const MESSAGE = '/src/cart.ts counts in cents';
const timesTold = ({ text }) => text.split(MESSAGE).length - 1;

function saveWorkflow(box, inputs, root = {}) {
  box.repository({ 'README.md': 'shop\n' });
  const fix = { id: 'fix', action: 'harness.run', output: 'REPLY', with: { prompt: 'Fix the total.', ...inputs } };
  box.workflow(JSON.stringify({ working_dir: '<root>/repo', steps: [fix], ...root }));
}

test('Claude Code takes a message into its running turn, once, though two engines die', async ({ box }) => {
  const { replies, requests } = await installedAgents(box);
  saveWorkflow(box, { provider: 'claude', allowed_tools: 'Bash' });
  replies.push(callTool('Bash', { command: 'touch began; until [ -e go ]; do sleep 0.1; done' }), say('In cents.'));

  const first = box.spawn(['start', '--run-id', 'r', 'flow']);
  await eventually('its command', () => box.exists('repo/began'));
  expect((await box.succeeds(['tell', 'flow:r', MESSAGE])).stdout).toContain('It goes into the running turn');
  await eventually('the inbox', () => box.sh('find home -name "inbox-*"'));
  first.child.kill('SIGKILL');
  await first.ended;
  const second = box.spawn(['retry', 'flow:r']);
  await eventually('the second engine', () => second.output.stderr.includes('run started'));
  second.child.kill('SIGKILL');
  box.write('repo/go', '');
  await eventually('its answer', () => requests.length === 2);
  await box.succeeds(['retry', 'flow:r']);

  expect(requests.map(timesTold)).toEqual([0, 1]);
  expect((await box.status()).steps[0]).toMatchObject({
    variables: { REPLY: 'In cents.' },
    told: [{ text: MESSAGE, delivered: 'turn' }],
    usage: { calls: 1, uncounted: 0 },
  });
});

test.for(['claude', 'codex'])(
  '%s behind a script is interrupted, and resumes with the message',
  async (provider, { box }) => {
    const { replies, requests } = await realAgents(box);
    saveWorkflow(box, { provider }, { budget: { tokens: 100_000 } });
    const echo = provider === 'claude' ? callTool('Bash', { command: 'ls' }) : callTool('exec_command', { cmd: 'ls' });
    replies.push({ ...echo, text: 'I will look first.' }, hang, say('In cents.'));
    const engine = box.spawn(['start', '--run-id', 'r', 'flow']);
    await eventually('its second request', () => requests.length === 2);
    expect((await box.succeeds(['tell', 'flow:r', MESSAGE])).stdout).toContain('The agent is interrupted');
    const { code, stderr } = await engine.ended;

    expect(code, stderr).toBe(0);
    expect(requests.map(timesTold)).toEqual([0, 0, 1]);
    expect(requests[2].text).toContain('I will look first.');
    expect((await box.status()).steps[0]).toMatchObject({
      variables: { REPLY: 'In cents.' },
      told: [{ delivered: 'resume' }],
    });
  },
);

test.for([
  ['claude', 'turn'],
  ['boxed', 'resume'],
])('in a sandbox, %s gets a message by %s, and its critic reads it too', async ([provider, delivered], { box }) => {
  const repo = box.repository({ 'app.txt': 'one\n' });
  box.write('tools/wrapper', '#!/bin/sh\ninput=$(cat); printf %s "$input" | claude "$@"\n', 0o755);
  const verdict = callTool('StructuredOutput', { accepted: true, summary: 'Fine.', findings: [] });
  const first = async () => {
    await eventually('the message', () => box.exists('told'));
    return callTool('Bash', { command: 'sleep 1; echo two >> app.txt' });
  };
  const edit = callTool('Bash', { command: 'echo two >> app.txt' });
  const working = delivered === 'turn' ? [first] : [callTool('Bash', { command: 'ls' }), hang, edit];
  const model = await startModelServer([...working, say('In cents.'), verdict, say('Judged.')]);
  onTestFinished(() => model.close());
  box.workflow(`
type: chain
workspace: { repo: "${repo}" }
sandbox: { network: [], read: ["${clisDir}", <root>/tools] }
harnesses: { boxed: { extends: claude, binary: <root>/tools/wrapper } }
env:
  PATH: ${clisDir}/node_modules/.bin:${box.env.PATH}
  ANTHROPIC_BASE_URL: ${model.url}
  ANTHROPIC_API_KEY: dummy
  ${await deadEnd()}
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: 1
steps:
  - id: write
    action: harness.run
    with: { provider: ${provider}, prompt: Add a line. }
    checks: [grep two app.txt, { critic: { provider: claude, prompt: Judge. } }]`);
  const engine = box.spawn(['start', '--run-id', 'r', 'flow']);
  await eventually('the agent', () => model.requests.length === (delivered === 'turn' ? 1 : 2));
  await box.succeeds(['tell', 'flow:r', MESSAGE]);
  box.write('told', '');
  const { code, stderr } = await engine.ended;

  expect(code, stderr).toBe(0);
  expect(model.requests.map(timesTold)).toEqual(delivered === 'turn' ? [0, 1, 1] : [0, 0, 1, 1, 1]);
  expect(model.requests.at(-1).text).toContain('Judge.');
  expect((await box.status()).steps[0]).toMatchObject({ attempts: [{}], told: [{ delivered }] });
});

test('in a sandbox, an ACP agent is allowed its tools', async ({ box }) => {
  box.repository({ 'agent.cjs': ACP_AGENT, go: '' });
  const { code, stderr } = await box.start(`
workspace: { repo: <root>/repo }
harnesses: { any: { protocol: acp, binary: ${process.execPath}, prefix_args: [agent.cjs, .] } }
steps: [{ action: harness.run, output: REPLY, with: { provider: any, prompt: work } }]`);
  expect(code, stderr).toBe(0);
  expect((await box.status()).steps[0].variables.REPLY).toContain('o-allow_once');
});
